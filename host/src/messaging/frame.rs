//! The browsers' framing: a native-endian `u32` byte count, then that many bytes.

use std::io::{self, ErrorKind, Read, Write};

use byteorder::{NativeEndian, ReadBytesExt, WriteBytesExt};

/// The longest request: Chrome's own limit.
pub const MAX_REQUEST_BYTES: u32 = 64 << 20;
/// The longest reply: a browser closes the port on anything longer.
pub const MAX_REPLY_BYTES: usize = 1 << 20;

/// What came next on the stream.
#[derive(Debug, PartialEq, Eq)]
pub enum Frame {
    Body(Vec<u8>),
    /// A length past [`MAX_REQUEST_BYTES`]. Its body is still unread: see [`discard`].
    TooLong(u32),
    /// The stream ended, between frames or inside one.
    End,
}

/// Reads one frame. Memory grows with the bytes that arrive, not with the length that is claimed.
pub fn read(input: &mut impl Read) -> io::Result<Frame> {
    let length = match input.read_u32::<NativeEndian>() {
        Ok(length) if length > MAX_REQUEST_BYTES => return Ok(Frame::TooLong(length)),
        Ok(length) => length,
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(Frame::End),
        Err(error) => return Err(error),
    };
    let mut body = Vec::new();
    input.take(length.into()).read_to_end(&mut body)?;
    Ok(if body.len() == length as usize { Frame::Body(body) } else { Frame::End })
}

/// Passes over the body of a frame that was too long, so that the next frame can be read.
pub fn discard(input: &mut impl Read, length: u32) -> io::Result<()> {
    io::copy(&mut input.take(length.into()), &mut io::sink()).map(drop)
}

/// Writes and flushes one frame, or nothing if the browser would refuse it.
pub fn write(output: &mut impl Write, body: &[u8]) -> io::Result<()> {
    if body.len() > MAX_REPLY_BYTES {
        return Err(io::Error::new(ErrorKind::InvalidInput, "the reply is longer than a browser accepts"));
    }
    let mut frame = Vec::with_capacity(size_of::<u32>() + body.len());
    frame.write_u32::<NativeEndian>(body.len() as u32)?;
    frame.extend_from_slice(body);
    output.write_all(&frame)?;
    output.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_come_back_as_written() {
        let mut wire = Vec::new();
        write(&mut wire, b"{}").unwrap();
        write(&mut wire, b"").unwrap();
        let mut input = &wire[..];
        assert_eq!(read(&mut input).unwrap(), Frame::Body(b"{}".to_vec()));
        assert_eq!(read(&mut input).unwrap(), Frame::Body(Vec::new()));
        assert_eq!(read(&mut input).unwrap(), Frame::End);
    }

    #[test]
    fn a_frame_cut_anywhere_is_the_end() {
        let mut wire = Vec::new();
        write(&mut wire, b"hello").unwrap();
        for cut in 0..wire.len() {
            assert_eq!(read(&mut &wire[..cut]).unwrap(), Frame::End);
        }
    }

    #[test]
    fn the_frame_after_a_long_one_is_read() {
        let length = MAX_REQUEST_BYTES + 1;
        let (prefix, mut next) = (length.to_ne_bytes(), Vec::new());
        write(&mut next, b"1").unwrap();
        let mut input = prefix.chain(io::repeat(0).take(length.into())).chain(&next[..]);
        assert_eq!(read(&mut input).unwrap(), Frame::TooLong(length));
        discard(&mut input, length).unwrap();
        assert_eq!(read(&mut input).unwrap(), Frame::Body(b"1".to_vec()));
    }

    #[test]
    fn a_long_reply_is_never_written() {
        let mut wire = Vec::new();
        assert!(write(&mut wire, &vec![0; MAX_REPLY_BYTES + 1]).is_err());
        assert!(wire.is_empty());
    }
}
