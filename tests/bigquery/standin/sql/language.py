"""The part of GoogleSQL that BigQuery documents. ZetaSQL knows more, such as lambdas."""

from zetasql.wasi._pb2.zetasql.proto import options_pb2
from zetasql.wasi._pb2.zetasql.public import options_pb2 as enums

_FEATURES = """
    ADDITIONAL_STRING_FUNCTIONS ALLOW_DASHES_IN_TABLE_NAME ALLOW_REGEXP_EXTRACT_OPTIONALS
    ANALYTIC_FUNCTIONS BARE_ARRAY_ACCESS BIGNUMERIC_TYPE BY_NAME CIVIL_TIME CONCAT_MIXED_TYPES
    CORRESPONDING CORRESPONDING_FULL CREATE_TABLE_AS_SELECT_COLUMN_LIST CREATE_TABLE_CLUSTER_BY
    CREATE_TABLE_FIELD_ANNOTATIONS CREATE_TABLE_NOT_NULL CREATE_TABLE_PARTITION_BY DATE_ARITHMETICS
    DATE_TIME_CONSTRUCTORS DECIMAL_ALIAS DML_UPDATE_WITH_JOIN EXTENDED_DATE_TIME_SIGNATURES
    FORMAT_IN_CAST GROUP_BY_ALL GROUP_BY_ROLLUP HAVING_IN_AGGREGATE INTERVAL_TYPE IS_DISTINCT
    JSON_ARRAY_FUNCTIONS JSON_CONSTRUCTOR_FUNCTIONS JSON_LAX_VALUE_EXTRACTION_FUNCTIONS JSON_TYPE
    JSON_VALUE_EXTRACTION_FUNCTIONS LIMIT_IN_AGGREGATE NAMED_ARGUMENTS NULLS_FIRST_LAST_IN_ORDER_BY
    NULL_HANDLING_MODIFIER_IN_AGGREGATE NULL_HANDLING_MODIFIER_IN_ANALYTIC NUMERIC_TYPE
    OMIT_INSERT_COLUMN_LIST ORDER_BY_IN_AGGREGATE PARAMETERIZED_TYPES QUALIFY SAFE_FUNCTION_CALL
    SELECT_STAR_EXCEPT_REPLACE UNENFORCED_PRIMARY_KEYS WEEK_WITH_WEEKDAY WITH_ON_SUBQUERY
""".split()  # noqa: SIM905

LANGUAGE = options_pb2.LanguageOptionsProto(
    product_mode=enums.PRODUCT_EXTERNAL,
    enabled_language_features=[f"FEATURE_{name}" for name in _FEATURES],
    reserved_keywords=["QUALIFY"],
)

# ZetaSQL has these whatever the features; BigQuery's function reference does not.
FUNCTIONS_BIGQUERY_LACKS = frozenset(
    {
        "array_avg",
        "array_filter",
        "array_includes",
        "array_includes_all",
        "array_includes_any",
        "array_is_distinct",
        "array_max",
        "array_min",
        "array_sum",
        "array_transform",
        "iferror",
        "iserror",
        "nulliferror",
    }
)
