; The built-in attribution policies. Each returns the link to blame, or nil if the world moved.
(policy humble (support diff) (find rule? support))
(policy paranoid (support diff) (find informant? support))
(policy sceptic (support diff) (find sense? support))
(policy fatalist (support diff) nil)
