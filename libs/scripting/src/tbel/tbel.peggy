// TBEL, a fork of MVEL 2. The tree that this builds is described in syntax.ts.

Program = _ @Statements

Statements = (";" _)* @(@Statement (";" _)*)*
Block = "{" _ @Statements "}" _
Body = Block / statement:Statement (";" _)? { return [statement]; }
Condition = "(" _ @Expression ")" _
End = &(";" / "}" / !.)

Statement
  = ("function" / "def") K name:Name "(" _ parameters:Name|.., "," _| ")" _ body:Block { return { kind: 'function', name, parameters, body }; }
  / "if" K test:Condition then:Body otherwise:("else" K @Body)? { return { kind: 'if', test, then, otherwise: otherwise ?? [] }; }
  / ("foreach" / "for") K "(" _ name:Name ":" _ source:Expression ")" _ body:Body { return { kind: 'each', name, source, body }; }
  / "for" K "(" _ first:Simple? ";" _ test:Expression? ";" _ step:Expression? ")" _ body:Body { return { kind: 'loop', first, test, step, body }; }
  / test:LoopTest body:Body { return { kind: 'loop', test, body }; }
  / "do" K body:Block test:LoopTest { return { kind: 'loop', test, body, testsLast: true }; }
  / "switch" K subject:Condition "{" _ cases:Case* "}" _ { return { kind: 'switch', subject, cases }; }
  / "return" K value:Expression? End { return { kind: 'return', value }; }
  / "break" K End { return { kind: 'break' }; }
  / @Simple End

LoopTest
  = "while" K @Condition
  / "until" K operand:Condition { return { kind: 'unary', operator: '!', operand }; }

Case
  = "case" K value:Expression ":" _ body:Statements { return { value, body }; }
  / "default" K ":" _ body:Statements { return { value: null, body }; }

Simple
  = Type ("[" _ "]" _)? name:Name value:("=" !"=" _ @Expression)? { return { kind: 'declare', name, value }; }
  / value:Expression { return { kind: 'expression', value }; }

Type = ("var" / Primitive / [A-Z] [a-zA-Z]*) K
Primitive = "int" / "long" / "short" / "byte" / "double" / "float" / "boolean" / "char"

Expression
  = target:Ternary rest:(@$(("<<" / ">>>" / ">>" / [-+*/%&|^])? "=") !"=" _ @Expression)? {
      return rest ? { kind: 'assign', target, operator: rest[0].slice(0, -1), value: rest[1] } : target;
    }

Ternary
  = test:Binary rest:("?" _ @Expression ":" _ @Expression)? {
      return rest ? { kind: 'ternary', test, then: rest[0], otherwise: rest[1] } : test;
    }

// A flat list, to which precedence.ts gives its shape.
Binary = first:Unary rest:(Operator Unary)* { return rest.length > 0 ? { kind: 'operations', first, rest } : first; }

Operator
  = @$("===" / "==" / "!=" / "<=" / ">=" / "&&" / "||" / "~=" / "**") _
  / @$("<<" / ">>>" / ">>" / [-+*/%&|^<>]) !"=" _
  / @$("or" / "contains" / "instanceof" / "is") K

Unary
  = operator:$("++" / "--") _ target:Unary { return { kind: 'assign', target, operator: operator[0], value: { kind: 'number', text: '1' } }; }
  / operator:[-+!~] _ operand:Unary { return { kind: 'unary', operator, operand }; }
  / "(" _ type:$(Primitive / "String") _ ")" _ operand:Unary { return { kind: 'cast', type, operand }; }
  / "isdef" K name:(Name / "(" _ @Name ")" _) { return { kind: 'isdef', name }; }
  / head:Primary tail:Suffix* step:(@$("++" / "--") _)? {
      const target = tail.reduce((subject, suffix) => ({ ...suffix, subject }), head);
      return step ? { kind: 'assign', target, operator: step[0], value: { kind: 'number', text: '1' }, givesOld: true } : target;
    }

Suffix
  = "." mark:"?"? _ name:Word args:Arguments? { return { kind: 'member', name, args, guards: mark !== null }; }
  / "[" _ key:Expression "]" _ { return { kind: 'index', key }; }

Arguments = "(" _ @Expressions ")" _
Expressions = @Expression|.., "," _| ("," _)?

Primary
  = text:Number _ { return { kind: 'number', text }; }
  / value:(String / Keyword) { return { kind: 'constant', value: value.value }; }
  / "empty" K { return { kind: 'empty' }; }
  / "new" K type:Word "[" _ "]" _ "{" _ elements:Expressions "}" _ { return { kind: 'array', type, elements }; }
  / "new" K type:Word "[" _ length:Expression "]" _ { return { kind: 'array', type, length }; }
  / "new" K ("java.util.")? name:Word args:Arguments { return { kind: 'call', name: `new ${name}`, args }; }
  / name:Name args:Arguments? { return args ? { kind: 'call', name, args } : { kind: 'name', name }; }
  / Condition
  / "{" _ entries:Entries? "}" _ { return { kind: 'map', entries: entries ?? [] }; }
  / "[" _ entries:Entries "]" _ { return { kind: 'map', entries }; }
  / "{" _ elements:Expressions "}" _ { return { kind: 'list', elements }; }
  / "[" _ elements:Expressions "]" _ { return { kind: 'list', elements }; }

Entries = @(@Key ":" _ @Expression)|1.., "," _| ("," _)?
Key = value:Word &":" { return { kind: 'constant', value }; } / Binary

Keyword
  = "true" K { return { value: true }; }
  / "false" K { return { value: false }; }
  / ("null" / "nil") K { return { value: null }; }

Number "a number" = $(("0x"i [0-9a-f]i+ / ([0-9]+ ("." [0-9]+)? / "." [0-9]+) ("e"i [-+]? [0-9]+)?) [lLfFdDBI]?)

String "a string"
  = '"' characters:([^"\\] / Escape)* '"' _ { return { value: characters.join('') }; }
  / "'" characters:([^'\\] / Escape)* "'" _ { return { value: characters.join('') }; }

Escape
  = "\\u" digits:$[0-9a-f]i|4| { return String.fromCharCode(parseInt(digits, 16)); }
  / "\\" letter:[btnfr] { return { b: '\b', t: '\t', n: '\n', f: '\f', r: '\r' }[letter]; }
  / "\\" @["'\\]

Name = !Reserved @Word
Word "a name" = @$([a-zA-Z_$] [a-zA-Z0-9_$]*) _
Reserved
  = ("if" / "else" / "foreach" / "for" / "while" / "until" / "do" / "switch" / "case" / "default" / "break"
    / "return" / "function" / "def" / "var" / "new" / "or" / "contains" / "instanceof" / "isdef" / "is") K

// The end of a keyword.
K = ![a-zA-Z0-9_$] _
_ "white space" = ([ \t\r\n] / "//" [^\n]* / "/*" (!"*/" .)* "*/")*
