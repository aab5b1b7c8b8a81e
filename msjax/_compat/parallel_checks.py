"""The private questions about parallel training that libraries' own loops ask."""


def _is_role_pserver() -> bool:
    return False  # there are no parameter servers, nor their schedulers and workers


_is_role_sched = _is_role_worker = _is_ps_mode = _is_role_pserver


def _device_number_check(parallel_mode: str, device_number: int) -> None:
    if parallel_mode == "stand_alone" and device_number != 1:
        raise ValueError(f"The parallel mode 'stand_alone' is for one device, but 'device_num' is {device_number}.")
