//! The functions on address ranges.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;
use num_bigint::BigInt;

use super::{Call, text_list};
use crate::eval::stop::{Outcome, Stop};
use crate::eval::value::Val;

/// Terraform allows zeros before a number, and reads it as decimal.
fn decimal(text: &str) -> Option<u8> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn address(text: &str) -> Option<IpAddr> {
    if text.contains(':') {
        return text.parse().ok();
    }
    let octets: [u8; 4] = text.split('.').map(decimal).collect::<Option<Vec<_>>>()?.try_into().ok()?;
    Some(octets.into())
}

fn range(text: &str) -> Option<IpNet> {
    let (start, length) = text.split_once('/')?;
    Some(IpNet::new(address(start)?, decimal(length)?).ok()?.trunc())
}

fn size(network: IpNet) -> BigInt {
    BigInt::from(1) << (network.max_prefix_len() - network.prefix_len())
}

/// The address at this distance from the start, if the network holds it.
fn at(network: IpNet, distance: BigInt) -> Option<IpAddr> {
    let address = match network.network() {
        IpAddr::V4(start) => Ipv4Addr::from_bits(start.to_bits().checked_add(distance.try_into().ok()?)?).into(),
        IpAddr::V6(start) => Ipv6Addr::from_bits(start.to_bits().checked_add(distance.try_into().ok()?)?).into(),
    };
    network.contains(&address).then_some(address)
}

/// The subnet as large as `first` that starts at this distance.
fn subnet_text(network: IpNet, first: IpNet, distance: BigInt) -> Option<String> {
    Some(format!("{}/{}", at(network, distance)?, first.prefix_len()))
}

impl Call<'_> {
    fn network(&self) -> Outcome<IpNet> {
        range(self.text(0)?).ok_or_else(|| Stop::fault("needs an address range", "write it as in `10.0.0.0/24`").at(0))
    }

    /// The first subnet whose prefix is longer by the argument at this position.
    fn first_subnet(&self, network: IpNet, position: usize) -> Outcome<IpNet> {
        let length = u8::try_from(self.natural(position)?).ok().and_then(|more| network.prefix_len().checked_add(more));
        let long = || Stop::fault("makes the prefix longer than an address", "add fewer bits").at(position);
        length.and_then(|length| IpNet::new(network.network(), length).ok()).ok_or_else(long)
    }

    pub(super) fn host(&self) -> Outcome<Val> {
        let (number, network) = (self.big_integer(1)?, self.network()?);
        let distance = if number < BigInt::ZERO { number + size(network) } else { number };
        let outside = || Stop::fault("has a host number outside the range", "use a shorter prefix").at(1);
        Ok(Val::text(at(network, distance).ok_or_else(outside)?.to_canonical().to_string()))
    }

    pub(super) fn netmask(&self) -> Outcome<Val> {
        match self.network()? {
            IpNet::V4(network) => Ok(Val::text(network.netmask().to_string())),
            IpNet::V6(_) => {
                Err(Stop::fault("gets an IPv6 range, which has no netmask", "use the prefix's length").at(0))
            }
        }
    }

    pub(super) fn subnet(&self) -> Outcome<Val> {
        let (number, network) = (self.big_integer(2)?, self.network()?);
        let first = self.first_subnet(network, 1)?;
        let outside = || Stop::fault("has no such subnet", "change the number of bits or the subnet's number").at(2);
        subnet_text(network, first, number * size(first)).map(Val::text).ok_or_else(outside)
    }

    pub(super) fn subnets(&self) -> Outcome<Val> {
        let (network, mut used, mut subnets) = (self.network()?, BigInt::ZERO, Vec::new());
        for position in 1..self.arguments.len() {
            if !(1..=32).contains(&self.integer(position)?) {
                return Err(Stop::fault("can add only from 1 to 32 bits", "use `cidrsubnet`").at(position));
            }
            if network.prefix_len() == 0 {
                return Err(Stop::fault("cannot divide the range of all addresses", "use `cidrsubnet`").at(0));
            }
            let first = self.first_subnet(network, position)?;
            let start: BigInt = (used + size(first) - 1) / size(first) * size(first);
            used = &start + size(first);
            let full = || Stop::fault("has no room left for this subnet", "use a shorter prefix, or smaller subnets");
            subnets.push(subnet_text(network, first, start).ok_or_else(|| full().at(position))?);
        }
        Ok(text_list(subnets))
    }

    pub(super) fn network_contains(&self) -> Outcome<Val> {
        let (text, network) = (self.text(1)?, self.network()?);
        let inner = address(text).map(|address| address.to_canonical().into()).or_else(|| range(text));
        let inner =
            inner.ok_or_else(|| Stop::fault("needs an address or a range", "write it as in `10.0.0.7`").at(1))?;
        if inner.max_prefix_len() != network.max_prefix_len() {
            return Err(Stop::fault("compares IPv4 with IPv6", "give addresses of one kind"));
        }
        Ok(network.contains(&inner).into())
    }
}
