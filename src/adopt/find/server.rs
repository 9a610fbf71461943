//! A server's interfaces and disks, which import guesses or leaves out.

use serde_json::{Map, Value, json};

use super::network::{is_same_address, ports_of};
use super::{Inquiry, at, items, pair, text};
use crate::openstack::{Error, Service, escaped};

fn live(inquiry: &Inquiry) -> Result<Value, Error> {
    inquiry.object(Service::Compute, "servers", "server")
}

/// The provider's import fails on a server that is gone, and the plan would never name it.
pub fn id(inquiry: &Inquiry) -> Result<Option<String>, Error> {
    Ok(at(&live(inquiry)?, "id").as_str().map(str::to_owned))
}

/// A cloud may force a drive on every server, so only a missing one is a difference.
pub fn config_drive(inquiry: &Inquiry) -> Result<Value, Error> {
    match inquiry.planned("config_drive") {
        Value::Bool(true) => Ok((!text(&live(inquiry)?, "config_drive").is_empty()).into()),
        other => Ok(other.clone()),
    }
}

/// The live interfaces, in the order of the blocks that they fulfil. The others come last.
pub fn networks(inquiry: &Inquiry) -> Result<Value, Error> {
    let (blocks, server) = (items(inquiry.config("network")), live(inquiry)?);
    let mut ports = ports_of(inquiry, inquiry.physical_id())?;
    let no_addresses = Map::new();
    let addresses = at(&server, "addresses").as_object().unwrap_or(&no_addresses);
    let network_name = |port: &Value| {
        let is_own = |address: &Value| text(address, "OS-EXT-IPS-MAC:mac_addr") == text(port, "mac_address");
        addresses.iter().find(|(_, addresses)| items(addresses).iter().any(is_own)).map_or("", |(name, _)| name)
    };
    let fits = |block: &Value, port: &Value| {
        let holds = |key, live: &str| text(block, key).is_empty() || text(block, key) == live;
        let has_address = |ip: &Value| is_same_address(text(block, "fixed_ip_v4"), text(ip, "ip_address"));
        holds("port", text(port, "id"))
            && holds("uuid", text(port, "network_id"))
            && holds("name", network_name(port))
            && (text(block, "fixed_ip_v4").is_empty() || items(at(port, "fixed_ips")).iter().any(has_address))
    };
    let is_exact = |block: &Value| ["port", "fixed_ip_v4"].iter().any(|key| !text(block, key).is_empty());
    let pairs = pair(blocks, &mut ports, is_exact, fits);
    let interface = |port: &Value, given: &str| json!({ "uuid": at(port, "network_id"), "name": network_name(port), "port": given, "access_network": false });
    let fulfilled = pairs.iter().filter_map(|(block, port)| Some(interface(port.as_ref()?, text(block, "port"))));
    Ok(fulfilled.chain(ports.iter().map(|port| interface(port, ""))).collect())
}

/// The blocks whose disks the server has. Nova tells nothing of local ones, and other volumes are attachments.
pub fn disks(inquiry: &Inquiry) -> Result<Value, Error> {
    let blocks = items(inquiry.planned("block_device"));
    let is_local = |block: &Value| text(block, "destination_type") == "local";
    let mut volumes = Vec::new();
    if !blocks.iter().all(is_local) {
        for attached in items(at(&live(inquiry)?, "os-extended-volumes:volumes_attached")) {
            let path = format!("volumes/{}", escaped(text(attached, "id")));
            volumes.push(inquiry.cloud.get(Service::Volume, &path, "volume")?);
        }
    }
    let fits = |block: &Value, volume: &Value| {
        let size = at(block, "volume_size").as_u64().filter(|size| *size > 0);
        let has_size = size.is_none_or(|size| at(volume, "size").as_u64() == Some(size));
        match text(block, "source_type") {
            _ if is_local(block) => false,
            "volume" => text(volume, "id") == text(block, "uuid"),
            "snapshot" => has_size && text(volume, "snapshot_id") == text(block, "uuid"),
            "image" => has_size && text(at(volume, "volume_image_metadata"), "image_id") == text(block, "uuid"),
            _ => has_size,
        }
    };
    let pairs = pair(blocks, &mut volumes, |block| text(block, "source_type") == "volume", fits);
    Ok(pairs
        .into_iter()
        .filter(|(block, volume)| is_local(block) || volume.is_some())
        .map(|(block, _)| block.clone())
        .collect())
}
