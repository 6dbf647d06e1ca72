//! Passes over text and CDATA without holding them: logs are most of a report, and can be any size.

use std::io::{self, BufRead};

pub fn skip_character_data(input: &mut impl BufRead) -> io::Result<()> {
    const CDATA: &[u8] = b"<![CDATA[";
    loop {
        let buffer = input.fill_buf()?;
        let (length, in_cdata) = match memchr::memchr(b'<', buffer) {
            Some(at) if buffer[at..].starts_with(CDATA) => (at + CDATA.len(), true),
            Some(at) => (at, false),
            None => (buffer.len(), false),
        };
        if length == 0 {
            return Ok(());
        }
        input.consume(length);
        if in_cdata {
            skip_to_end_of_cdata(input)?;
        }
    }
}

fn skip_to_end_of_cdata(input: &mut impl BufRead) -> io::Result<()> {
    // The last two bytes read, for a `]]>` that straddles two buffers.
    let mut tail = [0; 2];
    loop {
        let buffer = input.fill_buf()?;
        if buffer.is_empty() {
            return Err(io::Error::other("it is cut off inside a CDATA section"));
        }
        let before = |at: usize, back: usize| match at.checked_sub(back) {
            Some(index) => buffer[index],
            None => tail[2 + at - back],
        };
        let end = memchr::memchr_iter(b'>', buffer)
            .find(|&at| before(at, 1) == b']' && before(at, 2) == b']');
        let length = end.map_or(buffer.len(), |at| at + 1);
        tail = [before(length, 2), before(length, 1)];
        input.consume(length);
        if end.is_some() {
            return Ok(());
        }
    }
}
