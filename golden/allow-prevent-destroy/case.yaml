flags: [--allow, prevent-destroy]
