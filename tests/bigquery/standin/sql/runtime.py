"""Google's GoogleSQL library, as the WebAssembly build that the `zetasql` package ships.

The package's own client compiles the module on every start (20 s) and copies memory byte by
byte, so this one keeps wasmtime's compilation cache on and speaks the protocol buffers directly.
"""

import ctypes
import functools
import re
import threading
from collections import OrderedDict
from importlib.resources import files

import wasmtime
from google._upb._message import SetAllowOversizeProtos
from zetasql.wasi import get_wasm_path
from zetasql.wasi._pb2.zetasql.local_service import local_service_pb2 as service

# A syntax tree is far deeper than the hundred levels that protobuf decodes by default.
SetAllowOversizeProtos(True)

_CATALOGS_KEPT = 32
_POINTER_BYTES = 4
_ADDRESS_MASK = 0xFFFFFFFF
_VOLATILE = re.compile(r"current_(date|time)|\brand\s*\(|generate_uuid", re.IGNORECASE)
_one_call_at_a_time = threading.Lock()


class SqlError(Exception):
    """A statement that BigQuery would refuse, or that fails while it runs."""


def call(method, request, response_type, catalog=b""):
    """Call one method of ZetaSQL's local service. `catalog` is a `RegisterCatalogRequest`'s bytes.

    They hold all that the reply depends on, rows included, and many of a build's requests were
    made by the build before. Those are answered from memory.
    """
    payload = request.SerializeToString(deterministic=True)
    is_volatile = method == "EvaluateQuery" and _VOLATILE.search(request.sql)
    reply = (_reply if is_volatile else _kept_reply)(method, type(request), payload, catalog)
    return response_type.FromString(reply)


def _reply(method, request_type, payload, catalog):
    with _one_call_at_a_time:
        try:
            if catalog:  # Messages that are joined are merged.
                registered = request_type(registered_catalog_id=_instance().registered(catalog))
                payload += registered.SerializeToString()
            return _instance().call(method, payload)
        except wasmtime.Trap:
            _instance.cache_clear()  # Its memory cannot be trusted after a trap.
            raise


_kept_reply = functools.lru_cache(maxsize=4096)(_reply)


class _Instance:
    def __init__(self):
        config = wasmtime.Config()
        config.cache = True
        config.shared_memory = True
        engine = wasmtime.Engine(config)
        wasi = wasmtime.WasiConfig()
        wasi.preopen_dir(str(files("tzdata") / "zoneinfo"), "/usr/share/zoneinfo")
        self._store = wasmtime.Store(engine)
        self._store.set_wasi(wasi)
        linker = wasmtime.Linker(engine)
        linker.define_wasi()
        module = wasmtime.Module.from_file(engine, str(get_wasm_path()))
        self._exports = linker.instantiate(self._store, module).exports(self._store)
        self._run("_initialize")
        self._catalogs = OrderedDict()

    def registered(self, catalog):
        """The catalog's id. Setting one up takes ten times as long as a small query."""
        if catalog not in self._catalogs:
            if len(self._catalogs) == _CATALOGS_KEPT:
                oldest = service.UnregisterRequest(registered_id=self._catalogs.popitem(False)[1])
                self.call("UnregisterCatalog", oldest.SerializeToString())
            reply = service.RegisterResponse.FromString(self.call("RegisterCatalog", catalog))
            self._catalogs[catalog] = reply.registered_id
        self._catalogs.move_to_end(catalog)
        return self._catalogs[catalog]

    def call(self, method, payload):
        function = f"ZetaSqlLocalService_{method}"
        request = self._run("wasm_malloc", len(payload) + _POINTER_BYTES)
        reply_size = request + len(payload)
        ctypes.memmove(self._address(request), payload, len(payload))
        reply = self._run(function, request, len(payload), reply_size)
        size = int.from_bytes(self._read(reply_size, _POINTER_BYTES), "little")
        self._run("wasm_free", request)
        if not reply and (size or method != "UnregisterCatalog"):  # Whose reply is empty.
            error = self._run("wasm_get_last_error"), self._run("wasm_get_last_error_size")
            raise SqlError(self._read(*error).decode())
        content = self._read(reply, size)
        self._run("wasm_free", reply)
        return content

    def _run(self, function, *arguments):
        return self._exports[function](self._store, *arguments)

    def _address(self, pointer):
        start = ctypes.addressof(self._exports["memory"].data_ptr().contents)
        return start + (pointer & _ADDRESS_MASK)

    def _read(self, pointer, size):
        return ctypes.string_at(self._address(pointer), size)


@functools.cache
def _instance():
    return _Instance()
