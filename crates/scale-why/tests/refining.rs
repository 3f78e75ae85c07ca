//! Learning in one step, refinement, and explanations.

use itertools::Itertools;
use scale_core::{DataBuilder, Example, Scene};
use scale_why::{Ground, Proof, Revision, Theory, abstract_error, learn_batch, refine, rho};

const ROBOT: &str = include_str!("../../../domains/robot.why");
const PLANTS: &str = include_str!("../../../domains/plants.why");

#[test]
fn a_batch_gives_the_hidden_conditions_in_any_order() {
    for (text, count) in [(ROBOT, 3000), (PLANTS, 300)] {
        let theory: Theory = text.parse().unwrap();
        let mut cases = theory.sample(count, 3).unwrap().cases;
        let learned = learn_batch(&theory, &cases);
        let rules = learned.knowledge.rules.iter().map(|rule| theory.describe(rule)).join("\n");
        assert_eq!(rho(&learned.knowledge.rules, &theory.target()), 0.0, "{rules}");
        cases.reverse();
        assert_eq!(learn_batch(&theory, &cases).revisions, learned.revisions);
    }
}

#[test]
fn an_experts_rules_are_kept_specialised_generalised_or_removed() {
    let more =
        "rule WILTS if SELDOM-WATERED, DRY-SOIL, THIRSTY, SMALL-POT. rule THRIVES if TALL, OFTEN-WATERED, SUCCULENT.";
    let theory: Theory = format!("{PLANTS} {more}").parse().unwrap();
    let refined = refine(&theory, &theory.expert_rules()[..3], &theory.sample(400, 4).unwrap().cases);
    let kinds = refined.revisions.iter().map(|revision| format!("{revision:?}").split('(').next().unwrap().to_owned());
    assert_eq!(kinds.collect_vec(), ["Specialised", "Specialised", "Kept", "Generalised"]);
    assert_eq!(rho(&refined.knowledge.rules, &theory.target()), 0.0);

    let theory: Theory = format!("{PLANTS} rule WILTS if OFTEN-WATERED.").parse().unwrap();
    let refined = refine(&theory, theory.expert_rules(), &theory.sample(400, 4).unwrap().cases);
    assert!(refined.revisions.contains(&Revision::Removed(theory.expert_rules()[2].clone())));
}

#[test]
fn a_class_without_a_causal_path_is_induced() {
    let truth: Theory = PLANTS.parse().unwrap();
    let partial: Theory = PLANTS.replace("=> SCORCHES", "-> BROWNING").parse().unwrap();
    let learned = learn_batch(&partial, &truth.sample(400, 5).unwrap().cases);
    let Some(Revision::Induced(rule)) = learned.revisions.last() else { panic!("{:?}", learned.revisions) };
    assert_eq!(partial.describe(rule), "SCORCHES if SUNNY-SPOT, SHADE-LOVING");
    assert_eq!(abstract_error(&partial, &learned.knowledge.rules, &truth.sample(400, 6).unwrap().cases), 0.0);
}

const SHOP: &str = r#"
    class REFUND, REPAIR. default class REFUSE. first CLAIM, FAULT.
    CLAIM => REFUND if RECENT. FAULT => REPAIR if COVERED.
    RECENT(x) <- sold(x, "shop", day), day > 100, not opened(x).
    RECENT(x) <- gift(x).
    COVERED(x) <- part(x, p), CHEAPER(p, x), season() = winter.
    CHEAPER(a, b) <- price(a) < price(b)."#;

fn shop(labels: &[(&str, &str, bool)]) -> scale_core::Data {
    let mut scene = Scene::new("till");
    scene.attributes.set("season", "winter");
    scene.object("kettle");
    scene.object("lamp").set("price", 30);
    scene.object("bulb").set("price", 2.5);
    scene.object("vase").set("gift", true);
    scene.object("mat").set("opened", true);
    scene.fact("sold", ["kettle".into(), "shop".into(), scale_core::Value::from(120)]).fact("part", ["lamp", "bulb"]);
    scene.fact("sold", ["mat".into(), "shop".into(), scale_core::Value::from(130)]);
    let mut builder = DataBuilder::new();
    builder.scene(scene);
    labels.iter().for_each(|&(class, object, label)| builder.example(class, "till", [object], label));
    for object in ["lamp", "vase", "mat"] {
        let asked =
            Example { concept: "class".into(), scene: None, args: vec![object.into()], label: None, quantifier: None };
        builder.example_at(asked, Default::default());
    }
    builder.finish().unwrap()
}

fn flatten(proof: &Proof) -> String {
    let because = proof.because.iter().map(flatten).join("; ");
    if because.is_empty() { proof.claim.clone() } else { format!("{} [{because}]", proof.claim) }
}

#[test]
fn an_explanation_says_how_far_examples_bear_it_out() {
    let (theory, data) = (SHOP.parse::<Theory>().unwrap(), shop(&[("REFUND", "kettle", true)]));
    let cases = theory.cases(&data).unwrap();
    let knowledge = learn_batch(&theory, &cases).knowledge;
    let said = cases.iter().map(|case| {
        let explanation = knowledge.explain(&theory, &data.world, case);
        let reason = explanation.reasons.first().map(|reason| (reason.ground, flatten(&reason.proofs[0])));
        (theory.class_names(&explanation.classes).join(" "), reason)
    });
    let kettle = "RECENT(kettle) [sold(kettle, shop, 120); 120 > 100; not opened(kettle)]";
    let lamp = "COVERED(lamp) [part(lamp, bulb); CHEAPER(bulb, lamp) [price(bulb) < price(lamp), being 2.5]; season() = winter]";
    let expected = [
        ("REFUND".into(), Some((Ground::Learned, kettle.into()))),
        ("REPAIR".into(), Some((Ground::NewPath, lamp.into()))),
        ("REFUSE".into(), None),
        ("REFUND".into(), Some((Ground::NewOperationalisation, "RECENT(vase) [gift(vase)]".into()))),
    ];
    assert_eq!(said.collect_vec(), expected);
}

#[test]
fn examples_that_do_not_fit_the_theory_are_refused() {
    let fault = |labels| SHOP.parse::<Theory>().unwrap().cases(&shop(labels)).unwrap_err().to_string();
    assert!(fault(&[("REFUND", "vase", true), ("REFUSE", "vase", true)]).contains("disagree about REFUND and REFUSE"));
    assert!(fault(&[("refund", "vase", true)]).contains("no example has a class of the theory (REFUND, REPAIR"));
}
