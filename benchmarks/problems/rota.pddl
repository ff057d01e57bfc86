; An inspector visits one depot a day, and checks every van that is there.
(define (domain rota)
  (:requirements :adl)
  (:types van day depot)
  (:predicates (free ?d - day) (parked ?v - van ?d - day ?p - depot) (checked ?v - van))
  (:action visit :parameters (?d - day ?p - depot)
    :precondition (free ?d)
    :effect (and (not (free ?d)) (forall (?v - van) (when (parked ?v ?d ?p) (checked ?v))))))
