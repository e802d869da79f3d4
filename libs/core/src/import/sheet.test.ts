import { toValues, valueToJson } from '@thornbill/model';
import { failedHeader, failedRows } from './failed-rows.js';
import { toImportRow } from './import-row.js';
import { readSheet } from './sheet.js';

const sheetOf = (file, mapping = {}) => readSheet(file, mapping, 'DEVICE');

/** Each row as its name and values in JSON, or as the cause of its failure. */
function meaningOf(sheet) {
  return sheet.rows.map((source) => {
    try {
      const { name, values } = toImportRow(source, sheet, toValues);
      const all = Object.values(values).flatMap((each) => [...each.values()]);
      return [name, ...all.map(valueToJson)].join(' | ');
    } catch (error) {
      return error.message;
    }
  });
}

const read = async (file, mapping?) => meaningOf(await sheetOf(file, mapping));
const keyed = (key, valueType?) => [
  { type: 'NAME', key: '' },
  { type: 'SERVER_ATTRIBUTE', key, valueType },
];

describe.each([
  ['guessed', {}],
  ['given', { columns: keyed('height'), delimiter: ',', header: true }],
])('with the columns %s', (_, mapping) => {
  test.each([
    ['commas', 'name,height\n"Pump, north",21.5\nFan,3\nLift,'],
    ['semicolons', 'name;height\nPump, north;21,5\nFan;3\nLift;\n'],
    ['tabs and spaces', 'name\t height \r\nPump, north\t21.5\r\nFan\t3\r\nLift\t'],
    ['blank rows and old line ends', '\rname;height\r;\rPump, north;21,5\r\rFan;3\rLift;'],
    ['a title with commas', 'Pumps, hall 2, May\nname,height\n"Pump, north",21.5\nFan,3\nLift,'],
    [
      'such a title, and a foreign header',
      'Pumpen, Mai\nGerät,Höhe\n"Pump, north",21.5\nFan,3\nLift,',
    ],
    ['such a title, and semicolons', 'Pumps, May\nname;height\nPump, north;21,5\nFan;3\nLift;'],
    ["Excel's separator line", 'sep=;\nname;height\nPump, north;21,5\nFan;3\nLift;'],
    ['a total', 'name;height\nPump, north;21,5\nFan;3\nLift;\nTotal;24,5'],
    ['an omitted last cell', 'name;height\nPump, north;21,5\nFan;3\nLift'],
    ['no-break spaces', 'name;height\u00A0\nPump,\u00A0north;21,5\nFan;3\nLift;'],
  ])('a file with %s reads as the clean one', async (_, file) => {
    expect(await read(file, mapping)).toEqual(['Pump, north | 21.5', 'Fan | 3', 'Lift']);
  });
});

test('a column stays though most rows omit it', async () => {
  expect(await read('name,floor,note\na,1\nb,2\nc,3\nd\ne,4,x')).toEqual([
    'a | 1',
    'b | 2',
    'c | 3',
    'd',
    'e | 4 | "x"',
  ]);
});

test('a list of names is one column, though one holds a comma', async () => {
  expect(await read('Stock\nDevice name\nPump, north\nFan')).toEqual(['Pump, north', 'Fan']);
});

test('a first row with a number is no header', async () => {
  expect(await read('a,1\nb,2')).toEqual(['a', 'b']);
});

test.each([
  ['name,kwh\na,1\nTotal,7', /looks like a total/],
  ['name,kwh\na,1\n\nExported on Monday', /1 cell/],
  ['name,kwh\na b,1\na\u00A0b,2', /on line 2 already/],
  ['name;kwh\na;1\nb;1,234', /decimals or thousands/],
  ['name;kwh\na;1.5\nc;1,5\nb;1.234', /decimals or thousands/],
])('the last row of %j is refused', async (file, cause) => {
  expect((await read(file)).at(-1)).toMatch(cause);
});

test.each([
  ['model', undefined, ['1.10', '1.9', '2.0'], ['"1.10"', '1.9', '2.0']],
  ['model', undefined, ['1.10', '1.11'], ['"1.10"', '1.11']],
  ['version', undefined, ['1.10', '2.25'], ['"1.10"', '2.25']],
  ['price', undefined, ['1.10', '22.25'], ['1.1', '22.25']],
  ['offset', undefined, ['7', '(3.25)', '3.25-', '２１．５'], ['7', '-3.25', '-3.25', '21.5']],
  ['footnote', undefined, ['(1)', '(2)'], ['"(1)"', '"(2)"']],
  ['offset', undefined, ['1.10', '-3'], ['1.1', '-3']],
  [
    'kwh',
    undefined,
    ['21,5', '1.250,5', '1 250,5', '1\u202F250,50', '1.250', '1,234'],
    ['21.5', '1250.5', '1250.5', '1250.5', '1250', '1.234'],
  ],
  [
    'host',
    undefined,
    ['192.168.100.200', '007', '555 123'],
    ['"192.168.100.200"', '"007"', '"555 123"'],
  ],
  ['model', 'TEXT', ['1.9', 'true', '[1]'], ['"1.9"', '"true"', '"[1]"']],
  [
    'version',
    'NUMBER',
    ['1.10', '007', '+1', '-.5', '1e3', '1 250'],
    ['1.1', '7', '1', '-0.5', '1000', '1250'],
  ],
])('the column %s, marked %s, reads %j as %j', async (key, valueType, cells, values) => {
  const file = cells.map((cell, at) => `d${at};${cell}`).join('\n');
  const mapping = { columns: keyed(key, valueType), delimiter: ';', header: false };
  expect(await read(file, mapping)).toEqual(values.map((value, at) => `d${at} | ${value}`));
});

test('a column of numbers refuses text', async () => {
  const mapping = { columns: keyed('kwh', 'NUMBER'), header: false };
  expect(await read('a,n/a', mapping)).toEqual(['kwh must be a number, but is "n/a"']);
});

test.each([
  ['Floor,DEVICE_NAME,Access token', 'SERVER_ATTRIBUTE NAME ACCESS_TOKEN'],
  ['name,token,user name', 'NAME ACCESS_TOKEN SERVER_ATTRIBUTE'],
  [',Serial,Floor', 'SKIP NAME SERVER_ATTRIBUTE'],
  ['token,floor', 'ACCESS_TOKEN SERVER_ATTRIBUTE'],
  ['name,user name,password', 'NAME MQTT_USER_NAME MQTT_PASSWORD'],
  ['Site,Device,password', 'SERVER_ATTRIBUTE NAME SKIP'],
])('the headings %s are guessed as %s', async (file, types) => {
  expect((await sheetOf(file)).columns.map(({ type }) => type).join(' ')).toBe(types);
});

test('rows and lines are whole across the steps of a long file', async () => {
  const rows = Array.from({ length: 12_000 }, (_, at) => `d${at},"two\nlines"`);
  const sheet = await sheetOf(`name,note\n${rows.join('\n')}\n`);
  expect(sheet.rows.map(({ line, cells }) => `${line} ${cells[0]}`)).toEqual(
    rows.map((_, at) => `${2 + 2 * at} d${at}`),
  );
});

describe('the file of failed rows', () => {
  const failedFile = async ({ headings, columns, mapping: { delimiter } }, rows) =>
    failedHeader(headings, columns, delimiter) +
    (await failedRows(
      rows.map((row) => ({ row, cause: 'No' })),
      delimiter,
    ));

  test.each([true, false])(
    'reads as its rows did in the whole file (header: %s)',
    async (header) => {
      const rows = ['a;22.25;21,5;x', "=cmd();1.10;1.250;'quoted", '007;3.00;1,234;-1+2'];
      const columns = [...keyed('price'), keyed('kwh')[1], keyed('note')[1]];
      const file = [...(header ? ['name;price;kwh;note'] : []), ...rows].join('\n');
      const sheet = await sheetOf(file, { columns, header });
      for (const at of [1, 2]) {
        const failed = await failedFile(sheet, [sheet.rows[at]]);
        expect(failed).not.toMatch(/;"?(=|-1\+|007|1\.)/);
        expect(await read(failed, header ? {} : { columns, header })).toEqual([
          meaningOf(sheet)[at],
        ]);
      }
    },
  );

  test('has the rows that an open quote took in', async () => {
    const sheet = await sheetOf('name,note\na,"open\nb,x');
    expect(await read(await failedFile(sheet, sheet.rows))).toEqual(['a | "\\"open"', 'b | "x"']);
  });
});
