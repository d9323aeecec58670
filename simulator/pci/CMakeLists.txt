r600cl_library(pci_card USES r600cl_simulator)
