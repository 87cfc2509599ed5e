//! The native-messaging frame reader. It is included by path, as the host's crate would bring in the GPU stack.

#![no_main]

#[path = "../../host/src/messaging/frame.rs"]
mod frame;

use frame::Frame;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = bytes;
    loop {
        let before = input;
        match frame::read(&mut input).unwrap() {
            Frame::Body(body) => {
                let mut written = Vec::new();
                if frame::write(&mut written, &body).is_ok() {
                    assert_eq!(written, before[..before.len() - input.len()]);
                }
            }
            Frame::TooLong(length) => {
                assert!(length > frame::MAX_REQUEST_BYTES);
                frame::discard(&mut input, length).unwrap();
            }
            Frame::End => return assert!(input.is_empty()),
        }
    }
});
