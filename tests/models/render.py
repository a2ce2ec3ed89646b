"""Fills a chat template with Jinja itself, set up as transformers does. Takes its path, and its variables as JSON."""

import json
import sys
from pathlib import Path

from jinja2.sandbox import ImmutableSandboxedEnvironment

jinja = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"])
jinja.filters["tojson"] = lambda value, indent=None: json.dumps(value, ensure_ascii=False, indent=indent)
template = jinja.from_string(Path(sys.argv[1]).read_text())
sys.stdout.write(template.render(bos_token="<|im_start|>", add_generation_prompt=True, **json.loads(sys.argv[2])))
