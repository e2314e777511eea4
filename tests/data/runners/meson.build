project('act', 'c')
act = executable('act', 'act.c')
foreach base : ['0', '1']
  foreach version : ['0', '1', '77', '99', 'crash']
    test('-'.join('plain', base, version), act, args: [base, version])
    test('-'.join('inverted', base, version), act, args: [base, version], should_fail: true)
  endforeach
endforeach
foreach version : ['ok', 'notok', 'short', 'skip', 'good', 'crash']
  test('tap-' + version, act, args: ['ok', version], protocol: 'tap')
endforeach
add_test_setup('usual', env: ['V=a c'], is_default: true)
variables = environment()
variables.prepend('V', 'b')
test('variable', act, args: ['variable', '1'], env: variables)
