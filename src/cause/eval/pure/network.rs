//! The functions on IPv4 and IPv6 prefixes.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::model::Value;

#[derive(Clone, Copy)]
struct Prefix {
    network: u128,
    length: u32,
    /// 32 or 128.
    width: u32,
}

pub fn apply(name: &str, texts: &[&str]) -> Option<Value> {
    let (prefix, rest) = texts.split_first().filter(|_| name.starts_with("cidr"))?;
    let prefix = Prefix::parse(prefix)?;
    Some(match (name, rest) {
        ("cidrsubnet", [bits, position]) => {
            let inner = prefix.extended(bits)?;
            prefix.subnet(inner, position.parse::<u128>().ok()?.checked_mul(inner.size()?)?)?
        }
        ("cidrsubnets", _) => {
            let mut next = 0u128;
            let subnets = rest.iter().map(|bits| {
                let inner = prefix.extended(bits)?;
                let offset = next.checked_next_multiple_of(inner.size()?)?;
                next = offset.checked_add(inner.size()?)?;
                prefix.subnet(inner, offset)
            });
            Value::list(subnets.collect::<Option<Vec<_>>>()?)
        }
        ("cidrhost", [host]) => {
            let (host, size) = (host.parse::<i128>().ok()?, prefix.size()?);
            let offset = u128::try_from(host).ok().or_else(|| size.checked_add_signed(host))?;
            (offset < size).then(|| Value::string(prefix.address(offset).to_string()))?
        }
        ("cidrnetmask", []) if prefix.width == 32 => {
            let mask = u32::MAX.checked_shl(32 - prefix.length).unwrap_or(0);
            Value::string(Ipv4Addr::from_bits(mask).to_string())
        }
        _ => return None,
    })
}

impl Prefix {
    fn parse(text: &str) -> Option<Prefix> {
        let (address, length) = text.split_once('/')?;
        let (bits, width) = match address.parse().ok()? {
            IpAddr::V4(address) => (u128::from(address.to_bits()), 32),
            IpAddr::V6(address) => (address.to_bits(), 128),
        };
        let length = length.parse().ok().filter(|length| *length <= width)?;
        Some(Prefix {
            network: bits & u128::MAX.checked_shl(width - length).unwrap_or(0),
            length,
            width,
        })
    }

    fn size(self) -> Option<u128> {
        1u128.checked_shl(self.width - self.length)
    }

    fn extended(self, bits: &str) -> Option<Prefix> {
        let length = self.length.checked_add(bits.parse().ok()?)?;
        (length <= self.width).then_some(Prefix { length, ..self })
    }

    fn subnet(self, inner: Prefix, offset: u128) -> Option<Value> {
        (offset < self.size()?)
            .then(|| Value::string(format!("{}/{}", self.address(offset), inner.length)))
    }

    fn address(self, offset: u128) -> IpAddr {
        match self.width {
            32 => Ipv4Addr::from_bits((self.network | offset) as u32).into(),
            _ => Ipv6Addr::from_bits(self.network | offset).into(),
        }
    }
}
