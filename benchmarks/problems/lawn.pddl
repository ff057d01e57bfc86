; A mower has to pass over every patch.
(define (domain lawn)
  (:requirements :typing)
  (:types cell)
  (:predicates (beside ?a ?b - cell) (mower ?a - cell) (mown ?a - cell))
  (:action mow :parameters (?a ?b - cell)
    :precondition (and (mower ?a) (beside ?a ?b))
    :effect (and (not (mower ?a)) (mower ?b) (mown ?b))))
