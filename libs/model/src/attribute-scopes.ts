export const ATTRIBUTE_SCOPES = ['CLIENT_SCOPE', 'SERVER_SCOPE', 'SHARED_SCOPE'] as const;

export type AttributeScope = (typeof ATTRIBUTE_SCOPES)[number];
