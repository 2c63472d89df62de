add_test(NAME vectors.agree_with_openssl_and_with_a_run COMMAND Python3::Interpreter -B
  "${CMAKE_CURRENT_SOURCE_DIR}/vectors_test.py" "${PROJECT_BINARY_DIR}")
