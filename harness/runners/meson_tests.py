# Prints Meson's own listing of the tests, with what `meson introspect --tests` leaves out: expected failures, the
# default test setup, and variables that are prepended or appended to. `meson runpython` runs it in the build's folder.
import json
import os
import pickle

from mesonbuild import build, mintro

with open('meson-private/meson_test_setup.dat', 'rb') as file:
    tests = pickle.load(file)
project = build.load('.')
listing = []
for test, entry in zip(tests, mintro.get_test_list(tests)):
    environment = dict(os.environ)
    name = project.test_setup_default_name
    setup = name and project.test_setups.get(name if ':' in name else test.project_name + ':' + name)
    if setup:
        if any(suite == excluded or excluded in suite.split(':', 1) or suite.endswith(excluded)
               for suite in test.suite for excluded in setup.exclude_suites):
            continue
        environment.update(setup.env.get_env(environment))
        entry['cmd'] = list(setup.exe_wrapper or []) + entry['cmd']
        entry['timeout'] = (entry['timeout'] or 0) * setup.timeout_multiplier
    environment.update(test.env.get_env(environment))
    entry['env'] = [f'{name}={value}' for name, value in sorted(environment.items())
                    if name in entry['env'] or value != os.environ.get(name)]
    entry['project'] = test.project_name
    entry['should_fail'] = bool(getattr(test, 'expected_fail', None) or getattr(test, 'should_fail', False))
    listing.append(entry)
print(json.dumps(listing))
