"""ZetaSQL's parse and resolved trees, read without their protocol-buffer wrapping."""

from google.protobuf.message import Message


class Node:
    """One tree node. Fields of its base classes read like its own; an unset child is None."""

    def __init__(self, message):
        self.wrapper = message
        while message.DESCRIPTOR.name.startswith("Any"):
            message = message.ListFields()[0][1]
        self.message = message
        name = message.DESCRIPTOR.name
        self.kind = name.removeprefix("Resolved").removeprefix("AST").removesuffix("Proto")

    def __getattr__(self, name):
        for layer in self._layers():
            field = layer.DESCRIPTOR.fields_by_name.get(name)
            if field is None:
                continue
            value = getattr(layer, name)
            if field.is_repeated:
                return [_wrapped(item) for item in value]
            if field.enum_type:
                return field.enum_type.values_by_number[value].name
            if field.message_type and not layer.HasField(name):
                return None
            return _wrapped(value)
        raise AttributeError(f"{self.kind} has no field {name}")

    def children(self):
        for layer in self._layers():
            for field, value in layer.ListFields():
                if field.name != "parent" and field.message_type and _is_node(field.message_type):
                    yield from map(Node, value if field.is_repeated else [value])

    def walk(self):
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(node.children())

    def _layers(self):
        layer = self.message
        yield layer
        while "parent" in layer.DESCRIPTOR.fields_by_name:
            layer = layer.parent
            yield layer


def _is_node(descriptor):
    return descriptor.name.startswith("Any") or "parent" in descriptor.fields_by_name


def _wrapped(value):
    return Node(value) if isinstance(value, Message) and _is_node(value.DESCRIPTOR) else value
