hy_python_test(docs test_docs)
