export default async function stopPlatform() {
  const { deployment } = globalThis;
  const codes = await Promise.all(deployment.running().map((service) => service.stop()));
  const errors = deployment.logged('error');
  await deployment.destroy();
  if (errors.length > 0) throw new Error(`The platform logged errors:\n${errors.join('\n')}`);
  if (codes.length === 0 || codes.some((code) => code !== 0)) {
    throw new Error(`The platform did not stop cleanly: exit codes [${codes.join()}]`);
  }
}
