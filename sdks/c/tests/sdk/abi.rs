//! The header, and what the boundary does with bad calls and panics.

use std::fs;
use std::mem::offset_of;
use std::path::Path;

use hexshard_c::boundary::{Guarded, HsResult};
use hexshard_c::client::acts::HsControls;
use hexshard_c::client::view::{HsEntity, HsView};
use hexshard_c::event::HsEvent;
use hexshard_testbed::Cluster;

use crate::programs::{ARGUMENTS, SDK, run, setup};

#[test]
fn committed_header_is_what_the_source_generates() {
    let sdk = Path::new(SDK);
    let config = cbindgen::Config::from_file(sdk.join("cbindgen.toml")).unwrap();
    let bindings =
        cbindgen::Builder::new().with_config(config).with_src(sdk.join("src/lib.rs")).generate().unwrap();
    let (path, mut generated) = (sdk.join("include/hexshard.h"), Vec::<u8>::new());
    bindings.write(&mut generated);
    if std::env::var_os("UPDATE_FIXTURES").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    assert!(
        fs::read(path).unwrap() == generated,
        "hexshard.h is stale: run this test with UPDATE_FIXTURES=1"
    );
}

#[test]
#[cfg(target_pointer_width = "64")]
fn structs_keep_the_first_releases_sizes_and_grow_only_into_their_reserved_bytes() {
    let sizes = [size_of::<HsControls>(), size_of::<HsEntity>(), size_of::<HsView>(), size_of::<HsEvent>()];
    assert_eq!(sizes, [40, 112, 160, 152]);
    let first_new =
        [offset_of!(HsEntity, pitch), offset_of!(HsView, eye_height), offset_of!(HsEvent, points)];
    assert_eq!(first_new, [112 - 32, 160 - 32, 152 - 32]);
}

#[test]
fn panic_becomes_a_result_and_its_handle_is_not_used_again() {
    let mut handle = Guarded::new(Vec::<u8>::new());
    assert_eq!(Guarded::call(Some(&mut handle), |_| Ok(())), HsResult::Ok);
    assert_eq!(Guarded::call(Some(&mut handle), |_| panic!("on purpose")), HsResult::Panic);
    assert_eq!(Guarded::call(Some(&mut handle), |_| Ok(())), HsResult::Panic);
}

#[tokio::test]
async fn null_and_bad_arguments_give_errors() {
    let cluster = Cluster::with_nodes(setup(), &[]).await;
    assert_eq!(run(&ARGUMENTS, &[&cluster.url]).await, "unauthorized\n");
}
