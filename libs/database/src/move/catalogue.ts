import { StartupError } from '@thornbill/runtime';
import type { Sql } from '../database.js';

// Each query writes the statements that make one kind of object again. The catalogue is the source,
// because tables are also made at run time. pg_dump would write for its own version of PostgreSQL,
// and the embedded one is newer than most servers.

const OURS = `'public'::regnamespace`;
const TABLES = `(SELECT * FROM pg_class WHERE relnamespace = ${OURS} AND relkind IN ('r', 'p'))`;
const COLUMNS = `(SELECT * FROM pg_attribute WHERE attnum > 0 AND NOT attisdropped)`;
const SEQUENCES = `(
  SELECT seqrelid::regclass AS name, seqtypid::regtype AS type, deptype, refobjid::regclass AS owner, attname, attidentity,
    format('INCREMENT %s MINVALUE %s MAXVALUE %s START %s CACHE %s %s', seqincrement, seqmin, seqmax, seqstart,
      seqcache, CASE WHEN seqcycle THEN 'CYCLE' END) AS options
  FROM pg_sequence
  LEFT JOIN pg_depend ON classid = 'pg_class'::regclass AND objid = seqrelid AND deptype IN ('a', 'i')
  LEFT JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid)`;

const notOfAnExtension = (catalogue: string, id: string): string =>
  `NOT EXISTS (SELECT FROM pg_depend AS member
     WHERE member.classid = ${catalogue} AND member.objid = ${id} AND member.deptype = 'e')`;

const constraints = (types: string): string => `
  SELECT format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
  FROM pg_constraint WHERE connamespace = ${OURS} AND ${types} ORDER BY oid`;

const BEFORE_ROWS = [
  `SELECT format('CREATE EXTENSION IF NOT EXISTS %I', extname) FROM pg_extension WHERE extnamespace = ${OURS}`,

  `SELECT pg_get_functiondef(oid) FROM pg_proc
   WHERE pronamespace = ${OURS} AND ${notOfAnExtension('pg_proc.tableoid', 'pg_proc.oid')} ORDER BY oid`,

  `SELECT format('CREATE SEQUENCE %s AS %s %s', name, type, options) FROM ${SEQUENCES} AS sequence
   WHERE deptype IS DISTINCT FROM 'i'`,

  // Partitions begin as tables of their own, so that each keeps the indexes and options that it has.
  `SELECT format('CREATE %s TABLE %s (%s) %s %s',
     CASE relpersistence WHEN 'u' THEN 'UNLOGGED' END, class.oid::regclass,
     (SELECT string_agg(concat_ws(' ', quote_ident(attname), format_type(atttypid, atttypmod),
         'COLLATE ' || nullif(attcollation, typcollation)::regcollation,
         CASE attgenerated WHEN '' THEN 'DEFAULT ' || pg_get_expr(adbin, adrelid)
           ELSE 'GENERATED ALWAYS AS (' || pg_get_expr(adbin, adrelid) || ') STORED' END,
         CASE WHEN attnotnull THEN 'NOT NULL' END), ', ' ORDER BY attnum)
       FROM ${COLUMNS} AS attribute JOIN pg_type ON pg_type.oid = atttypid
       LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum WHERE attrelid = class.oid),
     'PARTITION BY ' || pg_get_partkeydef(class.oid),
     'WITH (' || array_to_string(reloptions || nullif(ARRAY(SELECT 'toast.' || unnest(toast.reloptions)
       FROM pg_class AS toast WHERE toast.oid = class.reltoastrelid), '{}'), ', ') || ')')
   FROM ${TABLES} AS class ORDER BY class.oid`,

  // Newer versions also keep marks of their own among a column's options, which older ones refuse.
  `SELECT format('ALTER TABLE %s ALTER %I SET %s', attrelid::regclass, attname, setting)
   FROM ${TABLES} AS class JOIN ${COLUMNS} AS attribute ON attrelid = class.oid JOIN pg_type ON pg_type.oid = atttypid,
     unnest(ARRAY[
       'STORAGE ' || CASE nullif(attstorage, typstorage)
         WHEN 'p' THEN 'PLAIN' WHEN 'e' THEN 'EXTERNAL' WHEN 'm' THEN 'MAIN' WHEN 'x' THEN 'EXTENDED' END,
       'COMPRESSION ' || CASE attcompression WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END,
       'STATISTICS ' || nullif(attstattarget, -1),
       '(' || (SELECT string_agg(option, ', ') FROM unnest(attoptions) AS option WHERE option ~ '^n_distinct') || ')']) AS setting
   WHERE setting IS NOT NULL`,
];

const AFTER_ROWS = [
  constraints(`contype IN ('p', 'u', 'x', 'c')`),

  `SELECT pg_get_indexdef(indexrelid) FROM pg_index JOIN ${TABLES} AS class ON class.oid = indrelid
   WHERE NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid AND contype <> 'f') ORDER BY indexrelid`,

  `SELECT format('ALTER TABLE %s ATTACH PARTITION %s %s', inhparent::regclass, oid::regclass, pg_get_expr(relpartbound, oid))
   FROM ${TABLES} AS class JOIN pg_inherits ON inhrelid = oid ORDER BY oid`,

  `SELECT CASE deptype
     WHEN 'a' THEN format('ALTER SEQUENCE %s OWNED BY %s.%I', name, owner, attname)
     ELSE format('ALTER TABLE %s ALTER %I ADD GENERATED %s AS IDENTITY (SEQUENCE NAME %s %s)', owner, attname,
       CASE attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END, name, options) END
   FROM ${SEQUENCES} AS sequence WHERE deptype IS NOT NULL`,

  `SELECT format('SELECT setval(%L, %s, %L)', name, last_value, is_called)
   FROM ${SEQUENCES} AS sequence, pg_get_sequence_data(name)`,

  constraints(`contype = 'f' AND conparentid = 0`),

  `SELECT format('CREATE VIEW %s AS %s', oid::regclass, pg_get_viewdef(oid)) FROM pg_class
   WHERE relnamespace = ${OURS} AND relkind = 'v' ORDER BY oid`,

  `SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal AND tgparentid = 0 ORDER BY oid`,
];

const NOT_COVERED = `
  SELECT pg_describe_object(classid, objid, 0) FROM pg_depend
  WHERE refclassid = 'pg_namespace'::regclass AND refobjid = ${OURS}
    AND classid NOT IN ('pg_extension'::regclass, 'pg_proc'::regclass)
    AND NOT (classid = 'pg_class'::regclass AND objid IN (SELECT oid FROM pg_class WHERE relkind IN ('r', 'p', 'S', 'v')))
    AND ${notOfAnExtension('pg_depend.classid', 'pg_depend.objid')}
  UNION ALL
  SELECT 'schema ' || nspname FROM pg_namespace WHERE nspname !~ '^(pg_|public$|information_schema$)'`;

/** Its names are quoted already. */
export interface Table {
  readonly name: string;
  /** Those that are not generated. */
  readonly columns: string;
}

export interface Catalogue {
  readonly beforeRows: readonly string[];
  readonly tables: readonly Table[];
  /** Indexes are quicker to build now, and triggers must not fire for the copied rows. */
  readonly afterRows: readonly string[];
}

export async function readCatalogue(source: Sql): Promise<Catalogue> {
  const textsOf = async (queries: readonly string[]): Promise<string[]> => {
    const rows: Record<string, string>[] = [];
    for (const query of queries) rows.push(...(await source.query<Record<string, string>>(query)));
    return rows.flatMap((row) => Object.values(row));
  };
  const notCovered = await textsOf([NOT_COVERED]);
  if (notCovered.length > 0)
    throw new StartupError(`The database holds what cannot be moved: ${notCovered.join(', ')}.`);
  return {
    beforeRows: await textsOf(BEFORE_ROWS),
    tables: await source.query<Table>(
      `SELECT class.oid::regclass::text AS name, string_agg(quote_ident(attname), ', ' ORDER BY attnum) AS columns
       FROM ${TABLES} AS class JOIN ${COLUMNS} AS attribute ON attrelid = class.oid
       WHERE relkind = 'r' AND attgenerated = '' GROUP BY 1 ORDER BY 1`,
    ),
    afterRows: await textsOf(AFTER_ROWS),
  };
}
