//! The model file: what comes back, and what is refused.

use scale_core::{Comparison, Concept, ConceptId, Domain, Feature, Network, Predicate, Quantity, Unit, Var};
use scale_io::ModelFile;

fn model(feature: Feature) -> ModelFile {
    let concepts = vec![Concept::new("c", vec![Domain::Objects; 2], Unit::all([(feature, true)]))];
    ModelFile { network: Network { concepts }, ..ModelFile::default() }
}

fn step(predicate: Predicate) -> Feature {
    Feature::atom(predicate, [Var::Arg(0), Var::Arg(1)])
}

#[test]
fn no_cut_and_no_flipped_bit_goes_unnoticed() {
    let model = model(step(Predicate::Fact("parent".into())));
    let bytes = model.to_bytes().unwrap();
    assert_eq!(ModelFile::from_bytes(&bytes), Ok(model));
    for bit in 0..8 * bytes.len() {
        let mut flipped = bytes.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        assert!(ModelFile::from_bytes(&flipped).is_err() && ModelFile::from_bytes(&bytes[..bit / 8]).is_err());
    }
}

#[test]
fn a_sound_checksum_does_not_excuse_an_unsound_network() {
    let fact = Predicate::Fact("parent".into());
    let closures = (0..200).fold(fact.clone(), |inner, _| Predicate::Closure(Box::new(inner)));
    let truth = |inner, _| Feature::Compare(vec![(1, Quantity::Truth(Box::new(inner)))], Comparison::Equal, 1.into());
    for (feature, cause) in [
        (step(Predicate::Concept(ConceptId(0))), "depends on itself"),
        (step(Predicate::Concept(ConceptId(1))), "missing"),
        (step(closures), "a feature is nested too deeply"),
        ((0..200).fold(step(fact), truth), "a feature is nested too deeply"),
    ] {
        let refusal = ModelFile::from_bytes(&model(feature).to_bytes().unwrap()).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[cfg(unix)]
#[test]
fn saving_gives_ordinary_permissions_keeps_older_ones_and_follows_links() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [plain, saved, link] = ["plain", "saved", "link"].map(|name| folder.path().join(name));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&plain, "").unwrap();
    ModelFile::default().save(&saved).unwrap();
    assert_eq!(mode(&saved), mode(&plain));

    fs::set_permissions(&saved, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&saved, &link).unwrap();
    let newer = model(step(Predicate::Fact("parent".into())));
    newer.save(&link).unwrap();
    assert_eq!((mode(&saved), ModelFile::load(&saved)), (0o600, Ok(newer)));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}
