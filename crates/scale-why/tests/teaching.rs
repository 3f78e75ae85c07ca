//! The teacher and the learner, on both theories.

use std::collections::BTreeSet;

use scale_why::{Course, Order, Purpose, Rule, Teacher, Theory, rho};

const ROBOT: &str = include_str!("../../../domains/robot.why");
const PLANTS: &str = include_str!("../../../domains/plants.why");

fn texts(theory: &Theory, rules: &[Rule]) -> BTreeSet<String> {
    rules.iter().map(|rule| theory.describe(rule)).collect()
}

fn teach(text: &str, teacher: Teacher, scenes: usize) -> (Theory, Course) {
    let theory: Theory = text.parse().unwrap();
    let (pool, test) = (theory.sample(scenes, 1).unwrap(), theory.sample(400, 2).unwrap());
    let course = teacher.teach(&theory, &pool.cases, &test.cases);
    (theory, course)
}

#[test]
fn the_robot_is_taught_within_the_papers_bounds() {
    let (theory, course) = teach(ROBOT, Teacher::default(), 10_000);
    assert_eq!((theory.classes().len(), theory.target().len()), (5, 17));
    assert!(course.settled(|lesson| lesson.rho).unwrap() <= 34);
    assert!(course.settled(|lesson| lesson.tau + lesson.error).unwrap() <= 212);
    let rules = texts(&theory, &course.knowledge.rules);
    assert!(rules.contains("HAND-TAKE if THIN, SMOOTH, GRASPABLE, HAND-LIGHT, NOT-FRAGILE"), "{rules:#?}");
}

#[test]
fn every_order_that_the_teacher_allows_ends_in_the_same_rules() {
    for (text, scenes) in [(ROBOT, 6000), (PLANTS, 1500)] {
        let theory: Theory = text.parse().unwrap();
        let pool = theory.sample(scenes, 7).unwrap();
        let mut orders = BTreeSet::new();
        for seed in 0..50 {
            let course = Teacher { order: Order::Allowed, seed, ..Teacher::default() }.teach(&theory, &pool.cases, &[]);
            assert_eq!(texts(&theory, &course.knowledge.rules), texts(&theory, &theory.target()), "seed {seed}");
            orders.insert(course.lessons.iter().map(|lesson| lesson.case).collect::<Vec<_>>());
        }
        assert_eq!(orders.len(), 50);
    }
}

#[test]
fn a_bad_order_or_a_wrong_label_loses_rules_but_teaching_ends() {
    let worst = Teacher { order: Order::Worst, limit: 200, ..Teacher::default() };
    for teacher in [worst, Teacher { mistakes: 0.5, ..Teacher::default() }] {
        let (theory, course) = teach(PLANTS, teacher, 1000);
        assert!(rho(&theory.target(), &course.knowledge.rules) > 0.0);
        assert!(course.lessons.len() <= 200);
    }
}

#[test]
fn a_near_miss_descends_to_a_son_and_a_follow_up_removes_what_no_near_miss_can() {
    let text = "
        class FLOATS. first WATER. WATER => FLOATS hidden WOOD.
        NATURAL(x) <- WOOD(x). NATURAL(x) <- stuff(x) = stone.
        WOOD(x) <- stuff(x) = oak | pine.
        HARDWOOD(x) <- stuff(x) = oak. SOFTWOOD(x) <- stuff(x) = pine.
        prototype scene: stuff(x) = oak | pine | stone | steel.";
    let (theory, course) = teach(text, Teacher::default(), 50);
    let purposes: Vec<Purpose> = course.lessons.iter().map(|lesson| lesson.purpose).collect();
    assert_eq!(purposes, [Purpose::FirstPositive, Purpose::NearMiss, Purpose::FollowUp]);
    assert_eq!(theory.describe(&course.knowledge.rules[0]), "FLOATS if WOOD");
}

#[test]
fn predicates_that_no_scene_tells_apart_end_in_an_incomplete_rule() {
    let text = "class C. first F. F => C hidden A. A(x) <- n(x) > 0. B(x) <- n(x) >= 1. prototype scene: n(x) = 0..1.";
    let (theory, course) = teach(text, Teacher::default(), 20);
    assert_eq!(theory.describe(&course.knowledge.rules[0]), "C if A, B");
    assert_eq!((course.settled(|lesson| lesson.rho), course.settled(|lesson| lesson.error)), (None, Some(1)));
}
