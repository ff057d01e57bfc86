% The programs of benchmarks/logic.py. Each entry prints the seconds that its questions took.
:- dynamic next/2, last_item/1, items/2, nrev/2, app/3, edge/2.

items(N, []) :- last_item(N).
items(N, [N|T]) :- next(N, M), items(M, T).
nrev([], []).
nrev([H|T], R) :- nrev(T, RT), app(RT, [H], R).
app([], L, L).
app([H|T], L, [H|R]) :- app(T, L, R).

prove(true, true) :- !.
prove((A, B), (ProofA, ProofB)) :- !, prove(A, ProofA), prove(B, ProofB).
prove(Goal, Goal-Proof) :- clause(Goal, Body), prove(Body, Proof).

:- table path/2.
path(X, Y) :- edge(X, Y).
path(X, Z) :- path(X, Y), edge(Y, Z).

timed(Times, Goal) :-
    once(Goal),
    get_time(Start),
    forall(between(1, Times, _), once(Goal)),
    get_time(End),
    Seconds is End - Start,
    writeln(Seconds).

reverse_with_proof(Length, Times) :-
    forall(between(1, Length, M), (N is M - 1, assertz(next(N, M)))),
    assertz(last_item(Length)),
    timed(Times, prove((items(0, L), nrev(L, _)), _)).

reach(Nodes, Times) :-
    forall((between(1, Nodes, I), member(K, [1, 3, 7])),
           (A is I - 1, B is (A * K + 1) mod Nodes, assertz(edge(A, B)))),
    timed(Times, (abolish_all_tables, aggregate_all(count, path(0, _), Nodes))).
