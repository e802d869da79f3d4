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
  ['name,label,kwh\na,,1\nb,,2\nTotal kWh,,3', /looks like a total/],
  ['name,label,kwh\na,,1\nb,,2\nTotal May 2026,,9', /looks like a total/],
  ['name,label,kwh\na,,1\nb,,2\nTotal,all devices,9', /looks like a total/],
  ['name,label,kwh\na,,1\nb,,2\nSite total,,3', /looks like a total/],
  ['name;label;kwh\na;;1\nb;;2\nSumme;;9 kWh', /looks like a total/],
  ['name;kwh\na;980\nb;1.250', /point in 1.250 may mark decimals or thousands/],
  ['name;t;kwh\na;21.5;980\nb;3;1.251', /decimals or thousands/],
  ['name;t;h;kwh\na;21,5;1.5;980\nb;3;2;1.251', /decimals or thousands/],
  ['name\tt\tkwh\na\t21,5\t980\nb\t3\t1.251', /decimals or thousands/],
  ['name,kwh\na,1\n\nExported on Monday', /1 cell/],
  ['name,kwh\na b,1\na\u00A0b,2', /on line 2 already/],
  ['name;kwh\na;1\nb;1,234', /decimals or thousands/],
  ['name;kwh\na;1.5\nc;1,5\nb;1.234', /decimals or thousands/],
])('the last row of %j is refused', async (file, cause) => {
  expect((await read(file)).at(-1)).toMatch(cause);
});

test.each([
  ['model', undefined, ['1.10', '1.9', '2.0'], ['"1.10"', '"1.9"', '"2.0"']],
  ['model', undefined, ['1.10', '1.11'], ['"1.10"', '"1.11"']],
  ['version', undefined, ['1.10', '2.25'], ['"1.10"', '"2.25"']],
  ['software', undefined, ['1.10', '2.11'], ['"1.10"', '"2.11"']],
  ['image', undefined, ['22.10', '20.04'], ['"22.10"', '"20.04"']],
  ['price', undefined, ['1.5', '2.50', '10'], ['"1.5"', '"2.50"', '"10"']],
  ['price', undefined, ['1.5', '2.0', '10'], ['1.5', '2.0', '10']],
  ['zip', undefined, ['01067', '10115'], ['"01067"', '"10115"']],
  ['latitude', undefined, ['52.520050', '48.1'], ['52.52005', '48.1']],
  ['kwh', undefined, ['1.251', '1.25'], ['1.251', '1.25']],
  ['kwh', undefined, ['21,5', '1.250', 'n/a'], ['21.5', '1250', '"n/a"']],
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

test('decimal commas in another column say that a point marks thousands', async () => {
  const file = 'name;temp;kwh;fw\na;21,5;1.250;1.250\nb;22,5;980\nc;19,0;12.400';
  expect(await read(file)).toEqual([
    'a | 21.5 | 1250 | "1.250"',
    'b | 22.5 | 980',
    'c | 19.0 | 12400',
  ]);
});

test('in a file of commas, a point marks decimals', async () => {
  expect(await read('name,kg\na,1.251\nb,980')).toEqual(['a | 1.251', 'b | 980']);
});

test('a time series is plainly one of numbers', async () => {
  const columns = [keyed('')[0], { type: 'TIMESERIES', key: 't' }];
  expect(await read('a,21.50\nb,3', { columns, header: false })).toEqual(['a | 21.5', 'b | 3']);
});

test.each(['Summe;;3 kWh', 'Total;2 devices;3'])(
  'the right total %s is left out',
  async (total) => {
    expect(await read(`name;label;kwh\na;;1\nb;;2\n${total}`)).toEqual(['a | 1', 'b | 2']);
  },
);

test('totals are refused above a note too', async () => {
  const rows = await read('name,kwh\na,1\nTotal kWh,1\nTotal cost,$4\n\nExported on Monday');
  expect(rows.map((row) => row.includes('like a total'))).toEqual([false, true, true, false]);
});

test.each([
  ['name,kwh\na,1\nb,2\nTotal Station 7,3', 'Total Station 7 | 3'],
  ['name,kwh\nTotal Station,3\na,1', 'Total Station | 3'],
  ['name,type,kwh\na,pump,1\nTotal Station,survey,3', 'Total Station | 3'],
  ['owner,name,kwh\nShell,a,1\nTotal,b,3', 'b | "Total" | 3'],
])('%j has no total', async (file, device) => {
  expect(await read(file)).toContain(device);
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

  test('refuses an unclear number until it is mended', async () => {
    const sheet = await sheetOf('name\tt\tkwh\na\t21,5\t980\nb\t3\t1.250');
    const failed = await failedFile(sheet, [sheet.rows[1]]);
    expect(await read(failed)).toEqual([expect.stringMatching(/decimals or thousands/)]);
    expect(await read(failed.replace('1.250', '1.2500'))).toEqual(['b | 3 | 1.25']);
  });

  test('has the rows that an open quote took in', async () => {
    const sheet = await sheetOf('name,note\na,"open\nb,x');
    expect(await read(await failedFile(sheet, sheet.rows))).toEqual(['a | "\\"open"', 'b | "x"']);
  });
});
