"""The building blocks of `parallel._transformer`, which MindSpore has retired and which libraries still build on."""
