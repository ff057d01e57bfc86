"""Which release this is. A save names its own, since the rules of a tick differ between them."""

VERSION = "0.2.0"
