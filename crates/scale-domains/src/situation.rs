//! One scene as a truth function sees it.

use std::hash::BuildHasher;

use scale_core::{Domain, Number, ObjectId, SceneId, Value, World};

use crate::formula::Args;

/// A truth function written in Rust, for what a formula cannot say. Its arguments are places in the scene.
pub type Function = fn(Situation<'_>, &[u8]) -> bool;

/// One scene, whose objects are numbered from zero in the order of their names.
#[derive(Clone, Copy, Debug)]
pub struct Situation<'a> {
    pub(crate) world: &'a World,
    pub(crate) scene: SceneId,
}

/// A value as a number that tests can compare: a text equals only itself, and the unknown equals nothing.
pub(crate) fn as_number(value: Option<Value>) -> f64 {
    /// The bits of 2⁹⁰⁰, far above any number in a scene. A hash fills the mantissa.
    const TEXTS: u64 = (1023 + 900) << 52;
    match value {
        None => f64::NAN,
        Some(Value::Number(number)) => number.to_f64(),
        Some(other) => f64::from_bits(TEXTS | rustc_hash::FxBuildHasher.hash_one(other) >> 12),
    }
}

impl Situation<'_> {
    /// Every object.
    pub fn objects(self) -> std::ops::Range<u8> {
        0..self.world.objects(self.scene).len() as u8
    }

    /// An attribute of an object.
    pub fn value(self, attribute: &str, object: u8) -> Option<Value> {
        self.world.attributes().get(attribute)?.value(self.id(object))
    }

    /// An attribute of an object, if it is a whole number.
    pub fn number(self, attribute: &str, object: u8) -> Option<i64> {
        if let Value::Number(Number::Whole(number)) = self.value(attribute, object)? { Some(number) } else { None }
    }

    /// Whether an attribute of an object is this text.
    pub fn is(self, attribute: &str, object: u8, text: &str) -> bool {
        matches!(self.value(attribute, object), Some(Value::Text(own)) if &*own == text)
    }

    /// An attribute of the scene.
    pub fn scene_value(self, attribute: &str) -> Option<Value> {
        self.world.scene_attributes().get(attribute)?.value(self.scene)
    }

    pub(crate) fn id(self, object: u8) -> ObjectId {
        self.world.objects(self.scene).start + ObjectId::from(object)
    }

    pub(crate) fn read(self, attribute: &str, object: Option<u8>) -> f64 {
        as_number(object.map_or_else(|| self.scene_value(attribute), |object| self.value(attribute, object)))
    }

    pub(crate) fn is_member(self, domain: &Domain, object: u8) -> bool {
        domain.includes(&self.world.domain_of(self.id(object)))
    }

    /// The places of objects in the scene, if they are all in it.
    pub(crate) fn places(self, objects: impl IntoIterator<Item = ObjectId>) -> Option<Args> {
        let (all, mut args) = (self.world.objects(self.scene), Args::default());
        for (place, object) in args.iter_mut().zip(objects) {
            *place = all.contains(&object).then(|| (object - all.start) as u8)?;
        }
        Some(args)
    }
}
