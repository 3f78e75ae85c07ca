use super::*;
use crate::World;

/// Scenes whose objects, attributes and facts differ from one to the next.
fn scenes() -> Vec<Scene> {
    let scene = |at: i32| {
        let mut scene = Scene::new(format!("s{}", at * 7 % 12));
        scene.attributes.set("parity", at % 2 == 0);
        for object in (0..9).filter(|object| (object + at) % 4 != 0) {
            let value = [Value::from(object * at), "red".into(), true.into(), 0.5.into()][object as usize % 4].clone();
            scene.object(format!("o{}", 12 - object)).set(format!("a{}", (object + at) % 3), value.clone());
            scene.fact("has", [Value::from(format!("o{}", 12 - object)), value]);
        }
        scene
    };
    (0..12).map(scene).collect()
}

fn build(scenes: impl IntoIterator<Item = Scene>) -> Arc<World> {
    let mut builder = DataBuilder::new();
    scenes.into_iter().for_each(|scene| builder.scene(scene));
    builder.finish().unwrap().world
}

#[test]
fn the_world_says_what_the_scenes_said() {
    let world = build(scenes());
    for scene in scenes() {
        let id = world.scene(&scene.name).unwrap();
        assert_eq!(world.scene_attributes()["parity"].value(id).as_ref(), scene.attributes.0.get("parity"));
        for object in world.objects(id) {
            let given = scene.objects.get(&world.name(object));
            assert_eq!(world.declared().get(object as usize), given.is_some());
            for (key, column) in world.attributes() {
                assert_eq!(column.value(object).as_ref(), given.and_then(|given| given.0.get(key)));
            }
        }
        let own = world.relations()["has"].tuples().filter(|tuple| world.scene_of(tuple[0]) == id);
        let named: Vec<Vec<Value>> = own.map(|tuple| tuple.iter().map(|&o| world.name(o)).collect()).collect();
        assert_eq!(named, itertools::sorted(scene.facts["has"].clone()).collect::<Vec<_>>());
    }
}

#[test]
fn order_and_repeats_do_not_change_the_numbering() {
    let again = build(scenes().into_iter().rev().chain(scenes()));
    assert_eq!(format!("{:?}", build(scenes())), format!("{again:?}"));
}

#[test]
fn a_number_that_is_not_finite_is_refused() {
    let mut scene = Scene::new("s");
    scene.object("a").set("size", f64::NAN);
    let mut builder = DataBuilder::new();
    builder.scene(scene);
    assert!(builder.finish().unwrap_err().to_string().starts_with("record 1: NaN is not a finite number"));
}
