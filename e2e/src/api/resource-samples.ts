import { newImage, png } from '../harness/resources.js';

/** Gives the tenant an image and a module, and gives the parameters and bodies of those and of user settings. */
export async function resourceSamples(tenant, dashboardId: string) {
  // Keys are the tenant's own, so these tell one tenant's from another's.
  const name = crypto.randomUUID();
  const image = await newImage(tenant, `${name}.png`);
  const draft = { resourceType: 'JS_MODULE', fileName: `${name}.js`, data: btoa('export {}') };
  const resource = await tenant.post('/api/resource', draft);
  const settings = [{ theme: 'dark' }];
  return {
    ids: { tbResourceId: resource.id.id },
    idLists: { resourceIds: resource.id.id },
    others: {
      owner: 'tenant',
      imageKey: image.resourceKey,
      publicResourceKey: image.publicResourceKey,
      isPublic: true,
      resourceType: resource.resourceType,
      resourceKey: resource.resourceKey,
      settingsType: 'QUICK_LINKS',
      paths: 'theme',
      action: 'unstar',
    },
    bodies: {
      '/api/resource': [draft, { ...draft, id: resource.id }],
      '/api/resource/{tbResourceId}/info': [{ resourceType: 'JS_MODULE', title: 'New' }],
      '/api/image/import': [{ fileName: 'imported.png', data: png(1, 1).toString('base64') }],
      '/api/images/{owner}/{imageKey}/info': [{ title: 'New' }],
      '/api/user/settings': settings,
      '/api/user/settings/{settingsType}': settings,
      '/api/tenant/dashboard/home/info': [{ dashboardId: { id: dashboardId } }],
    },
  };
}
