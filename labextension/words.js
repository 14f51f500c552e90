// Generated from the declarations in Python: python -m tests.highlighted_words

const words = (text) => new Set(text.trim().split(/\s+/));

export const KEYWORDS = words(`
  add all alter analyze and anti array as asc authorization avro between bigint binary boolean both bucket buckets by
  cascade case cast change char cluster clustered collection column columns comment commit compute conf constraint
  create cross cube current current_date current_timestamp cursor data database databases date decimal delete delimited
  dependency desc describe directory distinct distribute double drop else end escaped except exchange exists explain
  export extended external extract false fetch fields file first float floor following for foreign format formatted from
  full function functions grant group grouping having if import in index inner inpath insert int integer intersect
  interval into is items join keys last lateral left less like limit lines load local location macro map matched
  materialized merge minus more msck none not null nulls of on only or orc order out outer over overwrite parquet
  partition partitioned partitions percent preceding precision preserve primary procedure purge qualify range rcfile
  reads reduce references regexp rename repair replace reset revoke right rlike rollback rollup row rows select semi
  sequencefile serde serdeproperties set sets show skewed smallint sort sorted source start statistics stored string
  struct table tables tablesample tblproperties temporary terminated textfile then timestamp tinyint to transform
  trigger true truncate unbounded union uniontype uniquejoin update use user using values varchar view views when where
  window with
`);

export const TYPES = words(`
  array bigint binary boolean char date decimal double float instant int integer map smallint string struct timestamp
  tinyint uniontype varchar
`);

export const FUNCTIONS = words(`
  abs acos add_months aes_decrypt aes_encrypt and array array_append array_compact array_contains array_distinct
  array_except array_intersect array_join array_max array_min array_position array_remove array_slice array_union ascii
  asin assert_true atan avg base64 between bin bround cardinality_violation case cast_format cbrt ceil ceiling
  char_length character_length chr coalesce collect_list collect_max collect_set concat concat_ws context_ngrams conv
  corr cos cosh count covar_pop covar_samp crc32 create_union cume_dist current_catalog current_database current_date
  current_schema current_timestamp current_user date_add date_format date_sub datediff datetime_legacy_hybrid_calendar
  day dayofmonth dayofweek decode degrees dense_rank div e elt encode exp explode extract_union factorial field
  find_in_set first_value floor floor_day floor_hour floor_minute floor_month floor_quarter floor_second floor_week
  floor_year format_number from_unixtime from_utc_timestamp get_json_object greatest grouping hash hex histogram_numeric
  hour if ifnull in in_file index initcap inline instr internal_interval is_not_distinct_from isfalse isnotfalse
  isnotnull isnottrue isnull istrue java_method json_read json_tuple lag last_day last_value lcase lead least left
  length levenshtein like likeall likeany ln locate log log10 log2 logged_in_user lower lpad ltrim map map_keys
  map_values mask mask_first_n mask_hash mask_last_n mask_show_first_n mask_show_last_n matchpath max md5 mid min minute
  mod month months_between murmur_hash named_struct negative next_day ngrams noop noopstreaming noopwithmap
  noopwithmapstreaming not ntile nullif nvl octet_length or parse_url parse_url_tuple percent_rank percentile
  percentile_approx percentile_cont percentile_disc pi pmod posexplode position positive pow power printf quarter quote
  radians rand rank reflect reflect2 regexp regexp_extract regexp_extract_all regexp_replace regr_avgx regr_avgy
  regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy repeat replace replicate_rows reverse right
  rlike round row_number rpad rtrim second sentences sha sha1 sha2 shiftleft shiftright shiftrightunsigned sign sin sinh
  size sort_array sort_array_by soundex space split sq_count_check sqrt stack std stddev stddev_pop stddev_samp
  str_to_map struct substr substring substring_index sum tan tanh to_date to_epoch_milli to_unix_timestamp
  to_utc_timestamp translate trim trunc typeof ucase unbase64 unhex unix_timestamp upper uuid var_pop var_samp variance
  version weekofyear when width_bucket xpath xpath_boolean xpath_double xpath_float xpath_int xpath_long xpath_number
  xpath_short xpath_string year
`);
