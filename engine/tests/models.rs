//! Whole tiny models, imported and run on wgpu, against the same files run by `rten`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use skipline_engine::seeded::Seeded;
use skipline_engine::{Device, Disagreement, Engine, Error, Model, ModelSpec};
use skipline_models::{ModelFile, Tensor};
use tempfile::{TempDir, tempdir};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/{name}.onnx"))
}

fn load(device: Device, folder: &TempDir, path: &Path) -> Result<Model, Error> {
    let spec = ModelSpec { file: ModelFile::Path(path.into()), max_tokens: 72, first: 1, last: 2, pad: 0 };
    Engine::new(device, folder.path().join("engine")).with_software_adapters().load(spec)
}

fn run(model: &mut Model) -> Result<Tensor, Error> {
    let ids = [1, 63, 72, 65, 9].map(|length| Seeded::new(length as u64).ids(length, 64));
    model.run(&ids.each_ref().map(Vec::as_slice), &AtomicBool::new(false))
}

fn on_cpu(path: &Path) -> Tensor {
    run(&mut load(Device::Cpu, &tempdir().unwrap(), path).unwrap()).unwrap()
}

fn packed_weights(folder: &TempDir) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder.path().join("engine")).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().unwrap() == "weights").collect()
}

#[test]
fn every_export_style_gives_the_graphs_own_numbers() {
    let modern_bert =
        ["eager-17", "sdpa-14", "sdpa-20", "dynamic", "folded", "fused"].map(|style| format!("modernbert-{style}"));
    let albert = ["eager-17-relu", "sdpa-14-tanh", "sdpa-18-gelu", "fused"].map(|style| format!("albert-{style}"));
    for name in modern_bert.into_iter().chain(albert).chain(["bert".into()]) {
        let mut model =
            load(Device::Gpu, &tempdir().unwrap(), &fixture(&name)).unwrap_or_else(|e| panic!("{name}: {e}"));
        let off = Disagreement::between(&run(&mut model).unwrap(), &on_cpu(&fixture(&name)));
        assert!(off.overall < 0.003 && off.worst_token < 0.02, "{name}: {off:?}");
    }
}

#[test]
fn layers_that_share_weights_share_them_on_the_gpu() {
    let model = load(Device::Gpu, &tempdir().unwrap(), &fixture("albert-eager-17-relu")).unwrap();
    let projections = model.on_gpu().unwrap().plan().tensors.iter().filter(|(_, bytes)| *bytes == 64 * 256 * 2);
    assert_eq!(projections.count(), 1);
}

#[test]
fn a_graph_that_is_unknown_or_fails_its_proof_runs_on_the_cpu_and_says_so() {
    for (name, why) in
        [("unknown-activation", "do not recognise this graph"), ("misleading", "differ from the graph's")]
    {
        let folder = tempdir().unwrap();
        for _ in ["first", "remembered"] {
            let mut model = load(Device::Auto, &folder, &fixture(name)).unwrap();
            assert!(model.on_gpu().is_none() && model.note().unwrap().contains(why), "{name}: {:?}", model.note());
            assert_eq!(run(&mut model).unwrap(), on_cpu(&fixture(name)));
        }
        assert!(load(Device::Gpu, &folder, &fixture(name)).err().unwrap().to_string().contains(why));
    }
}

#[test]
fn a_lost_device_finishes_on_the_cpu_unless_the_gpu_was_insisted_on() {
    let lost = |device| {
        let mut model = load(device, &tempdir().unwrap(), &fixture("bert")).unwrap();
        model.on_gpu().unwrap().gpu().lose();
        (run(&mut model), model)
    };
    let (output, model) = lost(Device::Auto);
    assert_eq!(output.unwrap(), on_cpu(&fixture("bert")));
    assert!(model.on_gpu().is_none() && model.note().is_some());
    assert!(matches!(lost(Device::Gpu).0, Err(Error::Gpu(_))));
}

#[test]
fn packed_weights_follow_their_file() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("model.onnx");
    let agrees = || {
        let found = run(&mut load(Device::Gpu, &folder, &path).unwrap()).unwrap();
        Disagreement::between(&found, &on_cpu(&path)).overall < 0.003
    };
    for name in ["bert", "modernbert-eager-17"] {
        fs::copy(fixture(name), &path).unwrap();
        assert!(agrees() && agrees(), "{name}, imported and then stored");
    }
    let [weights] = packed_weights(&folder).try_into().unwrap();
    fs::File::options().write(true).open(&weights).unwrap().set_len(20_000).unwrap();
    assert!(agrees(), "after the stored copy was cut short");

    fs::remove_file(&path).unwrap();
    Engine::new(Device::Auto, folder.path().join("engine")).sweep();
    assert!(packed_weights(&folder).is_empty());
}

#[test]
fn a_truncated_or_wrong_file_is_one_line_that_names_it() {
    let (folder, whole) = (tempdir().unwrap(), fs::read(fixture("modernbert-eager-17")).unwrap());
    let cuts = [0, 1, 100, whole.len() / 2, whole.len() - 30].map(|length| whole[..length].to_vec());
    let others = [b"<html>Not found</html>".to_vec(), fs::read(fixture("head")).unwrap()];
    for (at, bytes) in cuts.into_iter().chain(others).enumerate() {
        let path = folder.path().join(format!("{at}.onnx"));
        fs::write(&path, bytes).unwrap();
        for device in [Device::Auto, Device::Gpu, Device::Cpu] {
            let error = load(device, &folder, &path).err().unwrap_or_else(|| panic!("file {at} loads on {device:?}"));
            let line = error.to_string();
            assert!(matches!(error, Error::Model(_)) && line.contains(".onnx: ") && !line.contains('\n'), "{line}");
        }
    }
}
