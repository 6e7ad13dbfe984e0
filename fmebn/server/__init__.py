"""The HTTP face: the SPARQL 1.1 Protocol and a JSON query route.

`app` speaks HTTP and `guard` decides who may. The store belongs to a second process (`worker`), which `supervisor` can
end and start again, because nothing else stops Oxigraph in the middle of a query.
"""
