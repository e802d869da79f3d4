import type { Sql } from '@thornbill/database';

/**
 * What the index `app_user_email_ascii` holds. Beyond ASCII, `lower` depends on the database's
 * locale, so the database narrows the search and `foldedEmail` decides.
 */
const asciiOf = (text: string): string =>
  `lower(regexp_replace(${text} COLLATE "C", '[^!-~]', '', 'g'))`;

/** The same for all spellings of an address. */
export function foldedEmail(email: string): string {
  return email.toLowerCase();
}

/** How users have this address. 0.1.0 let several have it, in different case. */
export async function spellingsOf(sql: Sql, email: string): Promise<string[]> {
  const rows = await sql.query<{ email: string }>(
    `SELECT email FROM app_user WHERE ${asciiOf('email')} = ${asciiOf('$1::text')}`,
    [email],
  );
  return rows.map((row) => row.email).filter((each) => foldedEmail(each) === foldedEmail(email));
}

/** The spelling to look a user up by. Among several users, only the exact one finds any. */
export async function storedEmail(sql: Sql, email: string): Promise<string> {
  const [only = email, ...others] = await spellingsOf(sql, email);
  return others.length === 0 ? only : email;
}
