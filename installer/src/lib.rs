//! Registers the native-messaging host with browsers.
