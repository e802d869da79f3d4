import { newTenant } from '../harness/index.js';

const columns = [{ type: 'NAME' }, { type: 'LABEL' }, { type: 'TIMESERIES', key: 't' }];
const mapping = { columns, delimiter: ',', header: true, update: true };

let tenant;
beforeAll(async () => {
  tenant = await newTenant();
});

test.each([
  ['a clean file', 'name,label,t\nNAME,"Süd, 1",21.5\n'],
  [
    'a byte-order mark, CRLF and blank rows',
    '\uFEFF"name",label,t\r\n\r\n,,\r\n NAME ,"Süd, 1",21.5\r\n\r\n',
  ],
  ['semicolons, a title and a decimal comma', 'Our pumps;;\nname;label;t\nNAME;Süd, 1;21,5'],
  ['a title of two cells', 'Pumps,May 2026,\nName,Label,T\nNAME,"Süd, 1",21.5'],
  ['a repeated header', 'Gerät,Ort,°C\nNAME,"Süd, 1",21.5\ngerät,ort,°C'],
])('reads %s', async (name, file) => {
  const result = await tenant.post('/api/device/bulk_import', {
    file: file.replace('NAME', name.replace(',', '')),
    mapping,
  });
  expect(result).toEqual({ created: 1, updated: 0, errors: 0, errorsList: [] });
  const device = await tenant.get(`/api/tenant/devices?deviceName=${name.replace(',', '')}`);
  expect([device.label, await tenant.latest(device.id.id)]).toEqual(['Süd, 1', { t: 21.5 }]);
});

test('names each bad row by its line, and saves the others', async () => {
  const file = 'name,label,t\na,"two\nlines",1\n,x,1\nb,x,y,1\na,,2\nc,"open,1\nd,x,1';
  expect(await tenant.post('/api/asset/bulk_import', { file, mapping })).toEqual({
    created: 1,
    updated: 1,
    errors: 3,
    errorsList: [
      'Line 4: The name is empty',
      expect.stringMatching(/^Line 5: .*4 cells/),
      expect.stringMatching(/^Line 7: A quoted cell/),
    ],
  });
  expect((await tenant.get('/api/tenant/assets?assetName=a')).label).toBe('two\nlines');
});

test.each([
  ['too few cells', 'name,label,t\nshort,1\nROW', true, /^Line 2: .*2 cells, but there are 3/],
  ['a title or a header', 'Pumpen,Mai\nGerät,Ort,°C\nROW', true, /^Line 2: This may be the header/],
  ['a header that was not announced', 'name,label,t\nROW', false, /^Line 1: .*as a header does/],
  ['a title without a header', 'Our pumps\nROW', false, /^Line 1: .*1 cell,/],
])('does not guess at %s', async (name, file, header, cause) => {
  const request = { file: file.replace('ROW', `${name},x,1`), mapping: { ...mapping, header } };
  expect(await tenant.post('/api/device/bulk_import', request)).toMatchObject({
    created: 1,
    errorsList: [expect.stringMatching(cause)],
  });
});

test('a token that is taken fails only its row', async () => {
  const { token } = await tenant.newDevice();
  const request = {
    file: `p,${token}\nq,${token}-q`,
    mapping: { columns: [{ type: 'NAME' }, { type: 'ACCESS_TOKEN' }] },
  };
  expect(await tenant.post('/api/device/bulk_import', request)).toMatchObject({
    created: 1,
    errorsList: ['Line 1: Device credentials are already assigned to another device!'],
  });
});
