{{ share_spikes(ref('fct_channel_daily'), "sum(if(channel = 'Unassigned', sessions, 0))", 'sum(sessions)') }}
