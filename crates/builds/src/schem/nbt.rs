//! A walk through a gzipped NBT stream that keeps nothing.
//!
//! The NBT libraries either recurse without a limit or allocate whatever length a file claims, and both
//! end the process. This reader does neither.

use std::io::{self, BufReader, Read, Take};

use flate2::bufread::GzDecoder;

use crate::error::BuildError;

/// Minecraft's own limit is 512, and no schematic comes near this.
const MAX_DEPTH: usize = 128;
const COMPOUND: u8 = 10;

pub(super) enum Value<'a, 'file> {
    /// A byte, short, int or long. Shorts are read as unsigned, as the schematic format has them.
    Integer(i64),
    /// The visitor may read up to this many bytes from the reader. The rest are skipped.
    Bytes(&'a mut Reader<'file>, u64),
}

/// Gets the names from the root down to each value that is not inside a list.
pub(super) type Visitor<'v> = dyn FnMut(&[String], Value<'_, '_>) -> Result<(), BuildError> + 'v;

pub(super) struct Reader<'file> {
    input: Take<BufReader<GzDecoder<&'file [u8]>>>,
    limit: u64,
}

pub(super) fn walk(file: &[u8], limit: u64, visit: &mut Visitor<'_>) -> Result<(), BuildError> {
    let mut reader =
        Reader { input: BufReader::new(GzDecoder::new(file)).take(limit.saturating_add(1)), limit };
    if reader.byte()? != COMPOUND {
        return Err(BuildError::UnknownFormat);
    }
    reader.name()?;
    reader.value(COMPOUND, &mut Vec::new(), visit)?;
    // Reading to the end checks the checksum.
    let rest = io::copy(&mut reader.input, &mut io::sink());
    reader.check(rest).map(drop)
}

impl Reader<'_> {
    fn check<T>(&self, result: io::Result<T>) -> Result<T, BuildError> {
        match result {
            _ if self.input.limit() == 0 => Err(BuildError::UnpacksTooLarge(self.limit)),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(BuildError::Truncated),
            result => result.or(Err(BuildError::Damaged("it cannot be unpacked"))),
        }
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], BuildError> {
        let mut bytes = [0; N];
        let result = self.input.read_exact(&mut bytes);
        self.check(result).map(|()| bytes)
    }

    pub(super) fn byte(&mut self) -> Result<u8, BuildError> {
        self.array().map(|[byte]| byte)
    }

    fn length(&mut self) -> Result<u64, BuildError> {
        u64::try_from(i32::from_be_bytes(self.array()?)).or(Err(BuildError::Damaged("a length is negative")))
    }

    fn name(&mut self) -> Result<String, BuildError> {
        let mut bytes = vec![0; u16::from_be_bytes(self.array()?).into()];
        let result = self.input.read_exact(&mut bytes);
        self.check(result).map(|()| String::from_utf8_lossy(&bytes).into_owned())
    }

    fn skip(&mut self, count: u64) -> Result<(), BuildError> {
        let skipped = io::copy(&mut (&mut self.input).take(count), &mut io::sink());
        if self.check(skipped)? == count { Ok(()) } else { Err(BuildError::Truncated) }
    }

    fn value(&mut self, tag: u8, path: &mut Vec<String>, visit: &mut Visitor<'_>) -> Result<(), BuildError> {
        if path.len() > MAX_DEPTH {
            return Err(BuildError::Damaged("it is nested too deeply"));
        }
        let skipped = match tag {
            1 => return visit(path, Value::Integer(self.byte()?.into())),
            2 => return visit(path, Value::Integer(u16::from_be_bytes(self.array()?).into())),
            3 => return visit(path, Value::Integer(i32::from_be_bytes(self.array()?).into())),
            4 => return visit(path, Value::Integer(i64::from_be_bytes(self.array()?))),
            5 => 4,
            6 => 8,
            7 => {
                let (length, before) = (self.length()?, self.input.limit());
                visit(path, Value::Bytes(self, length))?;
                length.saturating_sub(before - self.input.limit())
            }
            8 => u16::from_be_bytes(self.array()?).into(),
            9 => {
                let (tag, length) = (self.byte()?, self.length()?);
                path.push(String::new());
                (0..length).try_for_each(|_| self.value(tag, path, &mut |_, _| Ok(())))?;
                path.pop();
                return Ok(());
            }
            COMPOUND => {
                while let tag @ 1.. = self.byte()? {
                    path.push(self.name()?);
                    self.value(tag, path, visit)?;
                    path.pop();
                }
                return Ok(());
            }
            11 => self.length()? * 4,
            12 => self.length()? * 8,
            _ => return Err(BuildError::Damaged("it has a tag of an unknown type")),
        };
        self.skip(skipped)
    }
}
