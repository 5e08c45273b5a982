troupe_tests(base_tests base troupe_engine_base)

troupe_tests(storage_tests storage troupe_engine_storage)

troupe_tests(analysis_tests analysis troupe_engine_analysis)

troupe_tests(mapping_tests mapping troupe_engine_mapping)

troupe_tests(index_tests index troupe_engine_index)

troupe_tests(store_tests store troupe_engine_index)

troupe_tests(query_tests query troupe_engine_query)

troupe_tests(search_tests search troupe_engine_search)

troupe_tests(fetch_tests fetch troupe_engine_fetch)

troupe_tests(suggest_tests suggest troupe_engine_phases)

troupe_tests(aggregate_tests aggregate troupe_engine_phases)

troupe_tests(phases_tests phases troupe_engine_phases)
