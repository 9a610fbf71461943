//! The losses that have a sensible replacement, which `--allow NAME` accepts.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StandIn {
    LooseOutputs,
    ConfigAsText,
    ApplyUserData,
    PreventDestroy,
    DropProperties,
    LooseRandom,
    FloatingIpAddress,
    FixedSizeGroups,
    LbaasAsOctavia,
    DropWaits,
    DeploymentsAsCloudInit,
    SharedGateway,
    DefaultRules,
    FixedInputs,
    LookupAsInput,
    FileAsInput,
    DropProvisioners,
    DropArguments,
    RetainResources,
    RandomAsString,
    NovaKey,
}

impl StandIn {
    pub const ALL: [Self; 21] = [
        Self::LooseOutputs,
        Self::ConfigAsText,
        Self::ApplyUserData,
        Self::PreventDestroy,
        Self::DropProperties,
        Self::LooseRandom,
        Self::FloatingIpAddress,
        Self::FixedSizeGroups,
        Self::LbaasAsOctavia,
        Self::DropWaits,
        Self::DeploymentsAsCloudInit,
        Self::SharedGateway,
        Self::DefaultRules,
        Self::FixedInputs,
        Self::LookupAsInput,
        Self::FileAsInput,
        Self::DropProvisioners,
        Self::DropArguments,
        Self::RetainResources,
        Self::RandomAsString,
        Self::NovaKey,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::LooseOutputs => "loose-outputs",
            Self::ConfigAsText => "config-as-text",
            Self::ApplyUserData => "apply-user-data",
            Self::PreventDestroy => "prevent-destroy",
            Self::DropProperties => "drop-properties",
            Self::LooseRandom => "loose-random",
            Self::FloatingIpAddress => "floating-ip-address",
            Self::FixedSizeGroups => "fixed-size-groups",
            Self::LbaasAsOctavia => "lbaas-as-octavia",
            Self::DropWaits => "drop-waits",
            Self::DeploymentsAsCloudInit => "deployments-as-cloud-init",
            Self::SharedGateway => "shared-gateway",
            Self::DefaultRules => "default-rules",
            Self::FixedInputs => "fixed-inputs",
            Self::LookupAsInput => "lookup-as-input",
            Self::FileAsInput => "file-as-input",
            Self::DropProvisioners => "drop-provisioners",
            Self::DropArguments => "drop-arguments",
            Self::RetainResources => "retain-resources",
            Self::RandomAsString => "random-as-string",
            Self::NovaKey => "nova-key",
        }
    }

    /// What the result does instead, worded to follow "`--allow NAME`".
    pub fn effect(self) -> &'static str {
        match self {
            Self::LooseOutputs => "gives the output the nearest value, or null",
            Self::ConfigAsText => "puts the config's text where Heat had its id",
            Self::ApplyUserData => "hands the user data to cloud-init as it is, without Heat's wrapper",
            Self::PreventDestroy => "makes Terraform refuse to destroy the resource",
            Self::DropProperties => "builds the resource without this property",
            Self::LooseRandom => "draws from the same characters with the nearest minimum counts",
            Self::FloatingIpAddress => "adds a variable that takes the floating IP's address",
            Self::FixedSizeGroups => "keeps each group at the size with which it starts",
            Self::LbaasAsOctavia => "builds that in Octavia",
            Self::DropWaits => {
                "sends signals to file:///dev/null, which curl accepts: what waited starts once the servers exist, ready or not, and failures go unseen"
            }
            Self::DeploymentsAsCloudInit => {
                "runs scripts and cloud-configs once, at first boot, from user data that shows their inputs: nothing waits for them, failures go unseen, and a change replaces the server"
            }
            Self::SharedGateway => "lets all servers reach the internet as far as their security groups allow",
            Self::DefaultRules => "keeps those rules, which can make the firewall wider",
            Self::FixedInputs => "writes the template for the given or default value, and for no other",
            Self::LookupAsInput => "adds a parameter that takes what was looked up",
            Self::FileAsInput => "adds a parameter that takes the file's content",
            Self::DropProvisioners => "leaves that work undone",
            Self::DropArguments => "builds the resource without this argument",
            Self::RetainResources => "makes Heat leave the resource behind when the stack is deleted",
            Self::RandomAsString => "draws that with an `OS::Heat::RandomString`",
            Self::NovaKey => "lets Nova make the key pair, which is then RSA of 2048 bits in PEM",
        }
    }
}
