exporter: python
about: The Python runtime, whose collector's counts tell nothing of a fault
runtime: true
owns: 'python_(gc|info)_?.*'
