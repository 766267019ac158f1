# Your profiles go here. examples/alfred.yaml shows one.
apis: {}
