; A switch turns over its own lamp and those beside it.
(define (domain lamps)
  (:requirements :adl)
  (:types lamp)
  (:predicates (lit ?l - lamp) (beside ?a ?b - lamp))
  (:action press :parameters (?s - lamp)
    :effect (forall (?l - lamp)
              (when (or (= ?l ?s) (beside ?s ?l))
                (and (when (lit ?l) (not (lit ?l))) (when (not (lit ?l)) (lit ?l)))))))
