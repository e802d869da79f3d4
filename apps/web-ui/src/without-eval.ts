// The content security policy forbids `eval`. Zod would try it once, and the browser would report that.
// This is its setting before it is loaded, which it is only with a dashboard.
Object.assign(globalThis, { __zod_globalConfig: { jitless: true } });
