// Images, resources, map tiles and the choice of a home dashboard.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { newImage, png } from '../harness/resources.js';
import { newCustomerUser } from '../harness/users.js';
import {
  choose,
  click,
  downloaded,
  field,
  fill,
  fromMenu,
  giveFile,
  role,
  row,
  save,
  sees,
  soon,
  submit,
  useConsole,
} from './browser.js';

const SVG =
  '<svg xmlns="http://www.w3.org/2000/svg" width="80" height="40"><script>localStorage.clear()</script><circle r="20" cx="40" cy="20"/></svg>';

const site = useConsole('embedded');

const widthOf = (image) => image.evaluate((element) => element.naturalWidth);

test('an image is uploaded, replaced, made private, renamed, and deleted although it is in use', async () => {
  const tenant = await site.newTenant();
  const page = await site.open(tenant, '/images');
  const thumbnail = row(page, 'plan 1.png').locator('img');
  const act = (item) => fromMenu(row(page, 'plan 1.png'), 'Actions', item);
  await giveFile(page, 'Upload image', 'notes.png', 'words');
  await sees(page, 'The file is not a PNG');
  await giveFile(page, 'Upload image', 'plan 1.png', png(500, 100));
  await soon(async () => expect(await widthOf(thumbnail)).toBe(250));

  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), act('Replace the file')]);
  await chooser.setFiles({ name: 'new.png', mimeType: 'image/png', buffer: png(60, 60) });
  await soon(async () => expect(await widthOf(thumbnail)).toBe(60));
  await act('Make private');
  await sees(row(page, 'plan 1.png'), 'Private');
  await act('Rename');
  await submit(page, /^Rename/, 'Save', { Title: 'Ground floor' });
  await sees(row(page, 'plan 1.png'), 'Ground floor');

  const image = 'tb-image;/api/images/tenant/plan 1.png';
  await tenant.post('/api/dashboard', { title: 'Site', configuration: { image } });
  await act('Delete');
  await submit(page, 'Delete Ground floor?', 'Delete');
  await sees(page, 'These will lose it: dashboard “Site”');
  await submit(page, 'Ground floor is in use', 'Delete anyway');
  await sees(page, 'No images yet');
});

test('an SVG is shown from an address that is not of our origin', async () => {
  const tenant = await site.newTenant();
  await newImage(tenant, 'dot.svg', SVG);
  const page = await site.open(tenant, '/images');
  await click(page, /^dot\.svg/);
  const image = role(page, 'img', 'dot.svg');
  await soon(async () => expect(await widthOf(image)).toBe(80));
  expect(await image.getAttribute('src')).toMatch(/^data:image\/svg\+xml;/);
});

test('a resource is added and downloaded', async () => {
  const page = await site.open(await site.newTenant(), '/resources');
  await click(page, 'Add resource');
  await submit(page, 'Add resource', 'Add resource', async (dialog) => {
    const file = { name: 'helper.js', mimeType: 'text/plain', buffer: Buffer.from('export {}') };
    await dialog.locator('input[type=file]').setInputFiles(file);
    await choose(dialog, 'Type', 'JavaScript modules');
  });
  await sees(page, '/api/resource/js_module/tenant/helper.js');
  const download = () => fromMenu(row(page, 'helper.js'), 'Actions', 'Download');
  expect(await downloaded(page, download)).toBe('export {}');
});

test('a home dashboard is chosen for the tenant, a customer and a user', async () => {
  const tenant = await site.newTenant();
  const member = await newCustomerUser(tenant);
  const assignedCustomers = [{ customerId: member.customer.id }];
  for (const title of ['For all', 'For the customer', 'For the user'])
    await tenant.post('/api/dashboard', { title, assignedCustomers });
  const expectHome = async (title, hideDashboardToolbar) =>
    expect(await member.get('/api/dashboard/home')).toMatchObject({ title, hideDashboardToolbar });

  const page = await site.open(tenant, '/account/tenant');
  await choose(page, 'Home dashboard', 'For all');
  await save(page, '/api/tenant/dashboard/home/info');
  await expectHome('For all', true);

  await click(page, 'Customers', 'link');
  await fromMenu(row(page, member.customer.title), 'Actions', 'Edit');
  await submit(page, 'Edit customer', 'Save', async (dialog) => {
    await choose(dialog, 'Home dashboard', 'For the customer');
    await role(dialog, 'switch', 'Hide its toolbar').uncheck();
  });
  await expectHome('For the customer', false);

  await click(page, 'Users', 'link');
  await fromMenu(row(page, member.email), 'Actions', 'Edit');
  await submit(page, 'Edit user', 'Save', (dialog) =>
    choose(dialog, 'Home dashboard', 'For the user'),
  );
  await expectHome('For the user', true);
});

test("images come from another host only once it is set, and only from the tiles' folder", async () => {
  const asked = [];
  const server = createServer(({ url }, response) => {
    asked.push(url);
    response.end(png(1, 1));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  const loads = (page, url) =>
    page.evaluate(
      (src) =>
        Object.assign(new Image(), { src })
          .decode()
          .then(
            () => true,
            () => false,
          ),
      url,
    );
  try {
    const settings = await site.open(site.system, '/settings/maps');
    await click(settings, 'Use OpenStreetMap');
    expect(await field(settings, 'Attribution').inputValue()).toContain('OpenStreetMap');
    expect(await loads(settings, `${origin}/tiles/0/0/0.png`)).toBe(false);
    await fill(settings, { Address: `${origin}/tiles/{z}/{x}.png` });
    await click(settings, 'Save');
    await sees(settings, 'The address needs {z}, {x} and {y}');
    await fill(settings, { Address: `${origin}/tiles/{z}/{x}/{y}.png` });
    await save(settings, '/api/admin/settings');

    const page = await site.open(await site.newTenant(), '/images');
    await sees(page, 'No images yet');
    expect(await loads(page, `${origin}/tiles/1/0/0.png`)).toBe(true);
    expect(await loads(page, `${origin}/elsewhere.png`)).toBe(false);
    expect(asked).toEqual(['/tiles/1/0/0.png']);
    await page.close();
    expect(site.takeFaults().filter((fault) => !fault.includes(origin))).toEqual([]);
  } finally {
    server.close().closeAllConnections();
  }
});
