//! The functions on address ranges.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

use super::convert::{integer, text};
use crate::eval::stop::{Outcome, Stop};
use crate::model::{Function, Value};

pub fn call(function: Function, arguments: &[Value]) -> Outcome {
    match (function, arguments) {
        (Function::CidrHost, [prefix, number]) => {
            let address = host(network(prefix)?, integer(number)?);
            let outside = || Stop::fault("has a host number outside the range", "use a shorter prefix");
            Ok(Value::Text(address.ok_or_else(outside)?.to_string()))
        }
        (Function::CidrSubnet, [prefix, bits, number]) => {
            let subnet = subnet(network(prefix)?, integer(bits)?, integer(number)?);
            let outside = || Stop::fault("has no such subnet", "change the number of bits or the subnet's number");
            Ok(Value::Text(subnet.ok_or_else(outside)?.to_string()))
        }
        _ => Err(Stop::argument_count()),
    }
}

fn network(prefix: &Value) -> Outcome<IpNet> {
    text(prefix)?.parse().map_err(|_| Stop::fault("needs an address range", "write it as in `10.0.0.0/24`"))
}

fn bits(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits(),
    }
}

/// The address with these bits, if the network holds it.
fn within(network: IpNet, bits: u128) -> Option<IpAddr> {
    let address = match network {
        IpNet::V4(_) => Ipv4Addr::from_bits(bits.try_into().ok()?).into(),
        IpNet::V6(_) => Ipv6Addr::from_bits(bits).into(),
    };
    network.contains(&address).then_some(address)
}

fn host(network: IpNet, number: i128) -> Option<IpAddr> {
    let (start, offset) = if number < 0 { (network.broadcast(), number + 1) } else { (network.network(), number) };
    within(network, bits(start).checked_add_signed(offset)?)
}

fn subnet(network: IpNet, more_bits: i128, number: i128) -> Option<IpNet> {
    let length = network.prefix_len().checked_add(more_bits.try_into().ok()?)?;
    let size = 1u128.checked_shl(network.max_prefix_len().checked_sub(length)?.into())?;
    let start = bits(network.network()).checked_add(size.checked_mul(number.try_into().ok()?)?)?;
    IpNet::new(within(network, start)?, length).ok()
}
