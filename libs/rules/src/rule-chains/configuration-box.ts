import { SecretBox, type SecretKey } from '@thornbill/entities';

/**
 * Encrypts a node's whole configuration. Secrets also stand in URLs, headers and scripts, and in
 * the fields of node types that are unknown here.
 */
export class ConfigurationBox {
  private readonly box: SecretBox;

  constructor(secretKey: SecretKey) {
    this.box = new SecretBox(secretKey, 'rule node configurations');
  }

  sealed<Node extends { readonly configuration: unknown }>(node: Node): Node {
    const configuration = this.box.seal(JSON.stringify(node.configuration ?? null));
    return { ...node, configuration: configuration.toString('base64') };
  }

  opened<Node extends { readonly configuration: unknown }>(node: Node): Node {
    const text = this.box.open(Buffer.from(node.configuration as string, 'base64'));
    return { ...node, configuration: JSON.parse(text) as unknown };
  }
}
