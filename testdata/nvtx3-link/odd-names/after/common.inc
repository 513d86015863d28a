LIBS += -ldl
