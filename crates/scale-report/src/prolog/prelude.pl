% Concepts learned by SCALE, for SWI-Prolog.
%
% Ask:   holds(Concept, Scene, Args)           an unbound argument ranges over everything in the scene
%        answer(Concept, Scene, Args, Answer)  true, false, or the value of a choice
% Give:  scene(Scene)
%        object(Scene, Name)                   a declared object
%        value(Scene, Value)                   any other argument of a fact or of a question
%        attribute(Scene, Object, Name, Value) truth values are bool(true) and bool(false)
%        scene_attribute(Scene, Name, Value)
%        given(Fact, Scene, Arg1, ...)
%
% Answers are tabled: call abolish_all_tables after changing the data.

:- encoding(utf8).
:- style_check(-singleton).
:- forall(( member(P, [scene/1, object/2, value/2, attribute/4, scene_attribute/3])
          ; between(3, 34, N), P = given/N ),
          ( multifile(P), dynamic(P) )).
:- discontiguous definition/3, option/5.
:- dynamic definition/3, option/5.
:- table holds/3, choice/4, reach/3.

answer(Name, S, Args, Answer) :- \+ \+ clause(option(Name, _, _, _, _), _), !, choice(Name, S, Args, Answer).
answer(Name, S, Args, Answer) :-
    \+ \+ clause(definition(Name, _, Args), _),
    things(S, Args),
    ( holds(Name, S, Args) -> Answer = true ; Answer = false ).

holds(Name, S, Args) :- scene(S), definition(Name, S, Args), things(S, Args).

% The value with the largest margin, and among equals the first.
choice(Name, S, Args, Value) :-
    once(clause(option(Name, _, Args0, _, _), _)), same_length(Args0, Args),
    things(S, Args),
    findall(Margin-Option, option(Name, S, Args, Option, Margin), Options),
    sort(1, @>=, Options, [_-Best|_]),
    Value = Best.

chosen(Name, Value, S, Args) :- choice(Name, S, Args, Best), Value = Best.

fact(Name, S, Args) :- Goal =.. [given, Name, S|Args], Args = [_|_], call(Goal).

% One or more steps.
reach(Step, S, [A, B]) :- call(Step, S, [A, B]).
reach(Step, S, [A, C]) :- reach(Step, S, [A, B]), call(Step, S, [B, C]).

things(S, Things) :- scene(S), maplist(in(anything, S), Things).

in(anything, S, X) :- ( object(S, X) ; value(S, X) ).
in(objects, S, X) :- object(S, X).
in(type(Type), S, X) :- attribute(S, X, type, Type).

% A goal, proved only once if it has none of these variables to bind.
some(Variables, Goal) :- ( ground(Variables) -> once(Goal) ; call(Goal) ).

truth(Goal, Truth) :- ( \+ Goal -> Truth = 0 ; Truth = 1 ).

points(Parts, Points) :- aggregate_all(sum(Weight), ( member(Weight-Goal, Parts), \+ \+ Goal ), Points).

count(Variables, Goal, Count) :- aggregate_all(count, distinct(Variables, Goal), Count).

% Fills the variables from distinct places of a list, in every order.
mapping([], _).
mapping([X|Xs], Among) :- select(X, Among, Rest), mapping(Xs, Rest).

mappings(Variables, Among, Goal, Count) :- aggregate_all(count, ( mapping(Variables, Among), \+ \+ Goal ), Count).

lies_between(A, B, C) :- maplist(number, [A, B, C]), ( A < B -> B < C ; C < B, B < A ).

distance(A, B, Distance) :- number(A), number(B), ( A < B -> sum([1*B, -1*A], Distance) ; sum([1*A, -1*B], Distance) ).

% Adds from left to right: exactly between whole numbers, else in floats.
sum(Terms, Sum) :- foldl(add, Terms, 0, Sum).

add(Weight*X, Sum0, Sum) :-
    number(X),
    (   integer(Sum0), integer(X)
    ->  Exact is Sum0 + Weight * X
    ;   Exact is float(Sum0) + float(Weight) * float(X)
    ),
    ( abs(Exact) >= 1 << 63 -> Sum is float(Exact) ; Exact =:= truncate(Exact) -> Sum is truncate(Exact) ; Sum = Exact ).
