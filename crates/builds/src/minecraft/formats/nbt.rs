//! A walk through a gzipped NBT stream that keeps nothing.
//!
//! The NBT libraries either recurse without a limit or hold the whole unpacked file in memory, and both can
//! end the process. This reader does neither.

use std::io::{self, BufReader, Read, Take};

use flate2::bufread::GzDecoder;

use crate::error::BuildError;

/// Minecraft's own limit is 512, and no schematic comes near this.
const MAX_DEPTH: usize = 128;
/// No format has anything to read further down.
const VISITED_DEPTH: usize = 6;
/// A value takes as little as a byte, and far longer to read than one. A structure has seven for each cell.
const MAX_VALUES: u64 = 1 << 24;
const COMPOUND: u8 = 10;
/// In a path, it stands for any entry of a list.
pub(super) const ENTRY: &str = "[]";

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    /// A byte, short, int or long. Shorts are read as unsigned, as the schematic formats have them.
    Integer(i64),
    Text(&'a str),
    Bytes(Array),
    Longs(Array),
    /// A compound or a list has ended.
    End,
}

/// Where an array's content lies in the unpacked stream.
#[derive(Clone, Copy)]
pub(super) struct Array {
    offset: u64,
    /// In entries.
    pub(super) length: u64,
}

/// Gets each value with the names from the root down to it.
pub(super) type Visitor<'v> = dyn FnMut(&[&str], Value<'_>) -> Result<(), BuildError> + 'v;

#[derive(Clone, Copy)]
pub(crate) struct Packed<'file> {
    file: &'file [u8],
    max_unpacked_bytes: u64,
}

impl<'file> Packed<'file> {
    pub(crate) fn new(file: &'file [u8], max_unpacked_bytes: u64) -> Self {
        Self { file, max_unpacked_bytes }
    }

    pub(super) fn open(self) -> Reader<'file> {
        let limit = self.max_unpacked_bytes;
        Reader {
            input: BufReader::new(GzDecoder::new(self.file)).take(limit.saturating_add(1)),
            limit,
            values: 0,
        }
    }

    pub(super) fn open_at(self, array: Array) -> Result<Reader<'file>, BuildError> {
        let mut reader = self.open();
        reader.skip_to(array).map(|()| reader)
    }

    pub(super) fn walk(self, visit: &mut Visitor<'_>) -> Result<(), BuildError> {
        let mut reader = self.open();
        if reader.byte()? != COMPOUND {
            return Err(BuildError::UnknownFormat);
        }
        reader.text()?;
        reader.value(COMPOUND, &mut Vec::new(), visit)?;
        // Reading to the end checks the checksum.
        let rest = io::copy(&mut reader.input, &mut io::sink());
        reader.check(rest).map(drop)
    }
}

pub(super) struct Reader<'file> {
    input: Take<BufReader<GzDecoder<&'file [u8]>>>,
    limit: u64,
    values: u64,
}

fn show(path: &[String], value: Value<'_>, visit: &mut Visitor<'_>) -> Result<(), BuildError> {
    if path.len() > VISITED_DEPTH {
        return Ok(());
    }
    let names: [&str; VISITED_DEPTH] =
        std::array::from_fn(|depth| path.get(depth).map_or("", String::as_str));
    visit(&names[..path.len()], value)
}

impl Reader<'_> {
    pub(super) fn byte(&mut self) -> Result<u8, BuildError> {
        self.bytes().map(|[byte]| byte)
    }

    pub(super) fn long(&mut self) -> Result<u64, BuildError> {
        self.bytes().map(u64::from_be_bytes)
    }

    /// The array must lie ahead.
    pub(super) fn skip_to(&mut self, array: Array) -> Result<(), BuildError> {
        self.skip(array.offset.saturating_sub(self.offset()))
    }

    fn offset(&self) -> u64 {
        self.limit.saturating_add(1) - self.input.limit()
    }

    fn check<T>(&self, result: io::Result<T>) -> Result<T, BuildError> {
        match result {
            _ if self.input.limit() == 0 => Err(BuildError::UnpacksTooLarge(self.limit)),
            Ok(value) => Ok(value),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(BuildError::Truncated),
            Err(_) => Err(BuildError::Damaged("it cannot be unpacked")),
        }
    }

    fn bytes<const N: usize>(&mut self) -> Result<[u8; N], BuildError> {
        let mut bytes = [0; N];
        let result = self.input.read_exact(&mut bytes);
        self.check(result).map(|()| bytes)
    }

    fn length(&mut self) -> Result<u64, BuildError> {
        u64::try_from(i32::from_be_bytes(self.bytes()?)).or(Err(BuildError::Damaged("a length is negative")))
    }

    fn text(&mut self) -> Result<String, BuildError> {
        let mut bytes = vec![0; u16::from_be_bytes(self.bytes()?).into()];
        let result = self.input.read_exact(&mut bytes);
        self.check(result)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn skip(&mut self, count: u64) -> Result<(), BuildError> {
        let skipped = io::copy(&mut (&mut self.input).take(count), &mut io::sink());
        if self.check(skipped)? == count { Ok(()) } else { Err(BuildError::Truncated) }
    }

    fn skip_array(&mut self, entry_bytes: u64) -> Result<Array, BuildError> {
        let length = self.length()?;
        let offset = self.offset();
        self.skip(length * entry_bytes).map(|()| Array { offset, length })
    }

    fn value(&mut self, tag: u8, path: &mut Vec<String>, visit: &mut Visitor<'_>) -> Result<(), BuildError> {
        if path.len() > MAX_DEPTH {
            return Err(BuildError::Damaged("it is nested too deeply"));
        }
        self.values += 1;
        if self.values > MAX_VALUES {
            return Err(BuildError::TooManyValues(MAX_VALUES));
        }
        let value = match tag {
            1 => Value::Integer(self.byte()?.into()),
            2 => Value::Integer(u16::from_be_bytes(self.bytes()?).into()),
            3 => Value::Integer(i32::from_be_bytes(self.bytes()?).into()),
            4 => Value::Integer(i64::from_be_bytes(self.bytes()?)),
            5 => return self.bytes::<4>().map(drop),
            6 => return self.bytes::<8>().map(drop),
            7 => Value::Bytes(self.skip_array(1)?),
            8 => return show(path, Value::Text(&self.text()?), visit),
            9 => {
                let (tag, length) = (self.byte()?, self.length()?);
                path.push(ENTRY.into());
                (0..length).try_for_each(|_| self.value(tag, path, visit))?;
                path.pop();
                Value::End
            }
            COMPOUND => {
                while let tag @ 1.. = self.byte()? {
                    path.push(self.text()?);
                    self.value(tag, path, visit)?;
                    path.pop();
                }
                Value::End
            }
            11 => return self.skip_array(4).map(drop),
            12 => Value::Longs(self.skip_array(8)?),
            _ => return Err(BuildError::Damaged("it has a tag of an unknown type")),
        };
        show(path, value, visit)
    }
}
