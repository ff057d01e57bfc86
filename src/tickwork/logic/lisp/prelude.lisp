; The functions that every program has. Each loop is a tail call.

(define (null? x) (not x))
(define (abs n) (if (< n 0) (- n) n))
(define (min a b) (if (< b a) b a))
(define (max a b) (if (> b a) b a))
(define (modulo n d)
  (let ((r (remainder n d)))
    (if (if (< d 0) (> r 0) (< r 0)) (+ r d) r)))

(define (equal? a b)
  (or (= a b)
      (and (pair? a) (pair? b) (equal? (car a) (car b)) (equal? (cdr a) (cdr b)))))

(define (fold combine total items)
  (if items (fold combine (combine (car items) total) (cdr items)) total))

(define (reverse items) (fold cons nil items))
(define (append front back) (fold cons back (reverse front)))
(define (length items) (fold (lambda (item n) (+ n 1)) 0 items))

(define (map change items)
  (reverse (fold (lambda (item done) (cons (change item) done)) nil items)))

(define (filter wanted? items)
  (reverse (fold (lambda (item kept) (if (wanted? item) (cons item kept) kept)) nil items)))

(define (find wanted? items)
  (and items (if (wanted? (car items)) (car items) (find wanted? (cdr items)))))

(define (any test items) (and items (or (test (car items)) (any test (cdr items)))))
(define (every test items) (if items (and (test (car items)) (every test (cdr items))) true))

(define (member item items)
  (and items (if (equal? item (car items)) items (member item (cdr items)))))

(define (first items) (and items (car items)))
(define (rest items) (and items (cdr items)))
(define (last items) (if (rest items) (last (cdr items)) (first items)))
(define (nth n items) (if (and items (> n 0)) (nth (- n 1) (cdr items)) (first items)))

(define (least measure items)
  (and items
       (fold (lambda (item best) (if (< (measure item) (measure best)) item best))
             (car items)
             (cdr items))))

(define (most measure items) (least (lambda (item) (- (measure item))) items))
