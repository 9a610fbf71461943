flags: [--var-file, inputs.json, -P, port=9000]
